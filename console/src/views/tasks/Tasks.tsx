import { Empty, Page } from "~/ui";

export default function Tasks() {
  return (
    <Page title="Tasks">
      <Empty title="This view is not built yet">Use the command line for now.</Empty>
    </Page>
  );
}
