import { Empty, Page } from "~/ui";

export default function Dashboard() {
  return (
    <Page title="Dashboard">
      <Empty title="This view is not built yet">Use the command line for now.</Empty>
    </Page>
  );
}
