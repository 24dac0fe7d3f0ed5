import { Empty, Page } from "~/ui";

export default function Compare() {
  return (
    <Page title="Compare">
      <Empty title="This view is not built yet">Use the command line for now.</Empty>
    </Page>
  );
}
