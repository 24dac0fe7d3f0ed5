/** The verdict at a glance: can this run be trusted, and why. */
import type { ClaimVerdict } from "~/api/types";
import { capitalised, compact, counted, duration, money, number } from "~/lib/format";
import { Badge, DecisionBadge, Prose, SCORE_NAMES, Score, STATUSES, VERDICTS } from "~/ui";
import { withoutFlags, withoutTally } from "./reason";
import type { Overview } from "./types";
import { isUnderWay } from "./useTask";

const MEANINGS = {
  completed: "proven by Check's own evidence",
  unverified: "nothing proves it",
  failed: "the criteria are not met",
  blocked: "the answer was withheld",
  paused: "it waits for a person",
  running: "no final verdict yet",
  queued: "it waits for its turn",
  cancelled: "a person stopped it",
};

export function Standing({ task, isAuditing }: { task: Overview; isAuditing: boolean }) {
  const { status, verdict } = task;
  // An imported run stays `unverified`, whatever its audit finds.
  const isRefuted = Boolean(task.format && verdict && verdict.decision !== "PASS");
  const { tone, icon: Icon } = STATUSES[isRefuted ? "failed" : status];
  const isHearsay = task.is_imported && !task.format;
  const usual = isHearsay ? "as its own store recorded it, and not checked here" : MEANINGS[status];
  const isCutShort =
    status === "failed" && !isHearsay && !verdict?.claims.some((c) => c.verdict === "contradicted");
  const meaning = isRefuted
    ? "its own trace contradicts it"
    : isCutShort
      ? "it stopped before the work was proven"
      : usual;
  const told = withoutFlags(verdict ? withoutTally(task.reason) : task.reason);
  const reason = task.questions.length || isUnderWay(status) ? "" : told;
  return (
    <section class={`card task-standing tone-${tone}`} aria-label="Verdict">
      <div class="task-verdict">
        <Icon size={22} class={status === "running" ? "spin" : ""} />
        <div class="stack tight grow">
          <h2 aria-live="polite">
            <span class="toned">{capitalised(status)}</span>
            <span class="muted">: {meaning}</span>
          </h2>
          {reason && (
            <p class="wrap task-reason" tabIndex={reason.length > 200 ? 0 : undefined}>
              <Prose text={reason} />
            </p>
          )}
          {isAuditing ? <p class="muted">Auditing its claims…</p> : <Tally task={task} />}
        </div>
        {verdict && (
          <div class="task-scores">
            {SCORE_NAMES.map((name) => (
              <Score key={name} name={name} of={verdict} />
            ))}
            <small class="muted">Risks from 0 to 1. Lower is better.</small>
          </div>
        )}
      </div>
      <Usage task={task} />
    </section>
  );
}

const hasTally = ({ verdict }: Overview) => verdict?.claims.some((claim) => claim.criterion);

function Tally({ task }: { task: Overview }) {
  const { verdict, criteria, status, format } = task;
  if (!verdict) return null;
  // A criterion that the answer proves has no claim of its own.
  const supported = verdict.claims.filter((c) => c.criterion && c.verdict === "supported");
  const proven = status === "completed" ? criteria.length : supported.length;
  const said = verdict.claims.filter((claim) => !claim.criterion);
  const isRefuted = verdict.claims.some((c) => c.criterion && c.verdict === "contradicted");
  const ofCriteria = isRefuted
    ? "contradicted"
    : proven < criteria.length
      ? "unverifiable"
      : "supported";
  return (
    <div class="row">
      {(isUnderWay(status) || status === "paused") && (
        <small class="muted">After cycle {verdict.cycle}:</small>
      )}
      {format && <small class="muted">Audit of its own trace:</small>}
      <DecisionBadge decision={verdict.decision} />
      {hasTally(task) && (
        <Badge {...VERDICTS[ofCriteria]}>
          {proven} of {counted(criteria.length, "criterion", "criteria")} proven
        </Badge>
      )}
      {(Object.keys(VERDICTS) as ClaimVerdict[]).map((kind) => {
        const count = said.filter((claim) => claim.verdict === kind).length;
        return count ? (
          <Badge key={kind} {...VERDICTS[kind]}>
            {counted(count, "claim")} {kind}
          </Badge>
        ) : null;
      })}
    </div>
  );
}

function Usage({ task }: { task: Overview }) {
  const { model_calls, tool_calls, input_tokens, output_tokens } = task.usage;
  const ended = isUnderWay(task.status) ? null : task.ended_at;
  const figures = {
    "Model calls": number(model_calls),
    "Tool calls": number(tool_calls),
    Tokens:
      input_tokens + output_tokens > 0 &&
      `${compact(input_tokens)} in, ${compact(output_tokens)} out`,
    Cost: task.cost !== null && money(task.cost),
    Time: ended && duration((Date.parse(ended) - Date.parse(task.created_at)) / 1000),
    Cycles: !task.format && task.verdict?.cycle,
  };
  return (
    <dl class="task-usage">
      {Object.entries(figures).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt class="muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
