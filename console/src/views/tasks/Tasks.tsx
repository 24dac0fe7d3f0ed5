import "./tasks.css";
import { ListChecks, SearchX } from "lucide-preact";
import { counted } from "~/lib/format";
import { param } from "~/lib/router";
import { Button, Card, Empty, Failure, Loading, Notice, Page, Stale } from "~/ui";
import { Choice, chosen } from "./Choice";
import { clearFilters, filters, INDEXING } from "./filters";
import { List } from "./List";
import { NewTask, NewTaskButton } from "./NewTask";
import { useRows } from "./rows";
import { Toolbar } from "./Toolbar";

export default function Tasks() {
  const { resource, ...sight } = useRows(filters());
  const { data, error, reload } = resource;
  const count = data && `${counted(data.total, "task")}${data.key ? " found" : ""}`;
  return (
    <Page
      title="Tasks"
      subtitle={<span role="status">{count ?? "\u00a0"}</span>}
      fill
      actions={chosen().length ? <Choice /> : <NewTaskButton />}
    >
      <Toolbar />
      {param("decision") && param("source") === "imported" && (
        <Notice>This finds only the audits that `woodox audit` has stored.</Notice>
      )}
      <Stale resource={resource} />
      <Card flush class="grow tasks-card">
        {!data && (error ? <Failure error={error} retry={reload} /> : <Loading slow={INDEXING} />)}
        {data?.total === 0 && (data.key ? <NoMatch /> : <NoTasks />)}
        {data && data.total > 0 && <List key={data.key} stretch={data} {...sight} />}
      </Card>
      <NewTask />
    </Page>
  );
}

const NoMatch = () => (
  <Empty
    title="No task matches"
    icon={SearchX}
    action={<Button onClick={clearFilters}>Clear the filters</Button>}
  >
    A search matches the beginnings of words. Try fewer words, or fewer filters.
  </Empty>
);

const NoTasks = () => (
  <Empty title="No tasks yet" icon={ListChecks}>
    Start one with New task or <code>woodox run "GOAL"</code>, or bring in another agent's runs with{" "}
    <code>woodox import PATH</code>.
  </Empty>
);
