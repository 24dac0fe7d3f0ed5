import { Empty, Page } from "~/ui";

export default function Task() {
  return (
    <Page title="Task">
      <Empty title="This view is not built yet">Use the command line for now.</Empty>
    </Page>
  );
}
