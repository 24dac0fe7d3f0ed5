import { Empty, Page } from "~/ui";

export default function Explorer() {
  return (
    <Page title="Graph">
      <Empty title="This view is not built yet">Use the command line for now.</Empty>
    </Page>
  );
}
