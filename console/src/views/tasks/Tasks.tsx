import "./tasks.css";
import { ListChecks, SearchX } from "lucide-preact";
import { counted } from "~/lib/format";
import { Button, Card, Empty, Failure, Loading, Page } from "~/ui";
import { Choice, chosen } from "./Choice";
import { clearFilters, filters } from "./filters";
import { List } from "./List";
import { NewTask, NewTaskButton } from "./NewTask";
import { useRows } from "./rows";
import { Stale } from "./Stale";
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
      <Stale resource={resource} />
      <Card flush class="grow tasks-card">
        {!data && (error ? <Failure error={error} retry={reload} /> : <Loading />)}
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
