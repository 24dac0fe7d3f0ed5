import { Empty, Page } from "~/ui";

export default function Rules() {
  return (
    <Page title="Rules">
      <Empty title="This view is not built yet">Use the command line for now.</Empty>
    </Page>
  );
}
