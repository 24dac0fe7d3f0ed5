import { Empty, Page } from "~/ui";

export default function Playground() {
  return (
    <Page title="Playground">
      <Empty title="This view is not built yet">Use the command line for now.</Empty>
    </Page>
  );
}
