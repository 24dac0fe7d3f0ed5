import "../task/task.css";
import "./compare.css";
import { ArrowLeftRight } from "lucide-preact";
import { get } from "~/api/client";
import { useLoad, useReloadOn } from "~/lib/load";
import { param, setParams } from "~/lib/router";
import { Button, Loaded, Notice, Page, Tabs } from "~/ui";
import { Aligned } from "./Aligned";
import { ChangesCompared } from "./Changes";
import { Outcomes } from "./Outcomes";
import { Parting } from "./Parting";
import { Picker } from "./Picker";
import { RunCard } from "./RunCard";
import { type Comparison, type Runs, type Side, useRun } from "./runs";

const TABS = [
  { value: "outcome", label: "Outcome" },
  { value: "steps", label: "Steps" },
  { value: "changes", label: "Changes" },
] as const;

export default function Compare() {
  const [a, b] = [param("a"), param("b")];
  const swap = (
    <Button icon={ArrowLeftRight} onClick={() => setParams({ a: b, b: a, at: null })}>
      Swap
    </Button>
  );
  return (
    <Page title="Compare two runs" actions={a && b && swap}>
      {a && b ? (
        <Both a={a} b={b} />
      ) : (
        <div class="compare-sides compare-top">
          {a || b ? (
            <One side={a ? "a" : "b"} id={a || b || ""} />
          ) : (
            <>
              <Picker side="a" />
              <Picker side="b" />
            </>
          )}
        </div>
      )}
    </Page>
  );
}

function One({ side, id }: { side: Side; id: string }) {
  const { overview } = useRun(id);
  return (
    <>
      {side === "b" && <Picker side="a" other={overview.data} />}
      <RunCard side={side} overview={overview} />
      {side === "a" && <Picker side="b" other={overview.data} />}
    </>
  );
}

function Both(ids: Record<Side, string>) {
  const [a, b] = [useRun(ids.a), useRun(ids.b)];
  const failed = a.timeline.error ?? b.timeline.error;
  return (
    <>
      <div class="compare-sides">
        <RunCard side="a" overview={a.overview} other={b.run?.task} />
        <RunCard side="b" overview={b.overview} other={a.run?.task} />
      </div>
      {a.run && b.run && (
        <>
          {failed && <Notice tone="warn">{`Not up to date. ${failed.message}`}</Notice>}
          <Compared a={a.run} b={b.run} />
        </>
      )}
    </>
  );
}

function Compared(runs: Runs) {
  const [a, b] = [runs.a.task, runs.b.task];
  const comparison = useLoad(
    (signal) => get<Comparison>("/views/compare", { a: a.task, b: b.task }, signal),
    [a.task, b.task],
  );
  useReloadOn(comparison, JSON.stringify([a.usage, a.status, b.usage, b.status]));
  const tab = TABS.find(({ value }) => value === param("tab"))?.value ?? "outcome";
  return (
    <>
      <Parting runs={runs} comparison={comparison} isBrief={tab !== "outcome"} />
      <Tabs label="Comparison" tabs={TABS} value={tab} onValue={(to) => setParams({ tab: to })}>
        {tab === "outcome" && <Outcomes runs={runs} />}
        {tab === "steps" && (
          <Loaded resource={comparison}>
            {(found) => <Aligned runs={runs} comparison={found} />}
          </Loaded>
        )}
        {tab === "changes" && <ChangesCompared runs={runs} />}
      </Tabs>
    </>
  );
}
