import "./dashboard.css";
import { get } from "~/api/client";
import { useLive } from "~/api/live";
import { counted } from "~/lib/format";
import { param, setParams } from "~/lib/router";
import { Loaded, Page, Segmented, Stale } from "~/ui";
import { INDEXING, PERIODS } from "../tasks/filters";
import { NewTask, NewTaskButton } from "../tasks/NewTask";
import { Approvals } from "./Approvals";
import { Risk, Spending } from "./charts";
import { FalseClaims } from "./FalseClaims";
import { Headlines } from "./Headlines";
import { Members } from "./Members";
import { Decisions, Statuses } from "./shares";
import { type Stats, sum } from "./stats";
import { Welcome } from "./Welcome";

export default function Dashboard() {
  const asked = Number(param("days"));
  const days = asked > 0 && asked <= 1e6 ? `${asked}` : "";
  const stats = useLive((signal) => get<Stats>("/stats", { days }, signal), [days], { keep: true });
  const isNew = stats.data && holdsNothing(stats.data);
  const periods = [...PERIODS, { value: "", label: "All time" }];
  if (!periods.some(({ value }) => value === days))
    periods.unshift({ value: days, label: counted(asked, "day") });
  return (
    <Page
      title="Dashboard"
      actions={
        <>
          {!isNew && (
            <Segmented
              label="Period"
              options={periods}
              value={days}
              onValue={(days) => setParams({ days })}
            />
          )}
          <span class="dashboard-new">
            <NewTaskButton />
          </span>
        </>
      }
    >
      <Stale resource={stats} />
      <Loaded resource={stats} slow={INDEXING}>
        {(data) => (isNew ? <Welcome /> : <Figures stats={data} days={days} />)}
      </Loaded>
      <NewTask />
    </Page>
  );
}

const holdsNothing = ({ totals, tasks, series, assertions }: Stats) =>
  !(totals.start || sum(tasks) || series.length || Object.keys(assertions).length);

const Figures = ({ stats, days }: { stats: Stats; days: string }) => (
  <>
    <Headlines stats={stats} />
    <Approvals stats={stats} />
    <div class="dashboard-grid">
      <Risk stats={stats} />
      <Statuses stats={stats} />
      <FalseClaims stats={stats} />
      <Decisions stats={stats} />
      <Spending stats={stats} />
      <Members stats={stats} days={days} />
    </div>
  </>
);
