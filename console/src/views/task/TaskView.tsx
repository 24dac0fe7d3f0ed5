import "./task.css";
import { param, setParams } from "~/lib/router";
import { Loaded, Notice, Stale, Tabs } from "~/ui";
import { Approval } from "./Approval";
import { ChangesMade } from "./Changes";
import { Framing } from "./Frame";
import { Heading } from "./Heading";
import { Proof } from "./proof/Proof";
import { Standing } from "./Standing";
import { type Source, SourceContext } from "./source";
import { Prompts } from "./steps/Prompts";
import { Steps } from "./steps/Steps";
import { useTask } from "./useTask";

const TABS = [
  { value: "proof", label: "Proof" },
  { value: "timeline", label: "Timeline" },
  { value: "prompts", label: "Prompts" },
  { value: "changes", label: "Changes" },
  { value: "frame", label: "Frame" },
] as const;

/** The whole view of one task. What is selected is in the address. */
export function TaskView({ source }: { source: Source }) {
  const { overview, timeline: sofar, review, reload } = useTask(source);
  const tab = TABS.find(({ value }) => value === param("tab"))?.value ?? "proof";
  const timeline = sofar.data?.isPartial ? { ...sofar, data: undefined } : sofar;
  // The first rows serve only a reader who begins at the top.
  const step = param("step");
  const isAtTop = step ? sofar.data?.places.has(step) : overview.data?.status !== "running";
  const count = timeline.data?.replies.length;
  const tabs = TABS.map((each) => (each.value === "timeline" ? { ...each, count } : each));
  return (
    <SourceContext.Provider value={source}>
      <Loaded resource={overview}>
        {(task) => (
          <div class={`page task task-on-${tab}`}>
            <Heading task={task} onDone={reload} />
            <Stale resource={overview} />
            {task.questions.map((question) => (
              <Approval key={question.iri} task={task} question={question} onDone={reload} />
            ))}
            <Standing task={task} isAuditing={Boolean(task.format) && review.loading} />
            {review.error && (
              <Notice tone="warn">{`It could not be audited. ${review.error.message}`}</Notice>
            )}
            <Tabs label="Task" tabs={tabs} value={tab} onValue={(to) => setParams({ tab: to })}>
              {tab === "proof" && <Proof task={task} timeline={timeline.data} />}
              {tab === "timeline" && (
                <Loaded resource={isAtTop && !sofar.error ? sofar : timeline}>
                  {(all) => <Steps task={task} timeline={all} />}
                </Loaded>
              )}
              {tab === "prompts" && (
                <Loaded resource={timeline}>
                  {(all) => <Prompts task={task} timeline={all} />}
                </Loaded>
              )}
              {tab === "changes" && <ChangesMade task={task} timeline={timeline.data} />}
              {tab === "frame" && <Framing task={task} />}
            </Tabs>
          </div>
        )}
      </Loaded>
    </SourceContext.Provider>
  );
}
