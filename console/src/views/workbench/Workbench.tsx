import { Empty, Page } from "~/ui";

export default function Workbench() {
  return (
    <Page title="SPARQL">
      <Empty title="This view is not built yet">Use the command line for now.</Empty>
    </Page>
  );
}
