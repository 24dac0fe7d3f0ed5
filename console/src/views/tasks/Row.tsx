import { Component } from "preact";
import type { ClaimVerdict } from "~/api/types";
import { compact, money } from "~/lib/format";
import { taskHref } from "~/lib/router";
import { Badge, DECISIONS, STATUSES, StatusBadge, Time, VERDICTS } from "~/ui";
import { isTrace, useAudited } from "./audits";
import { toggle } from "./Choice";
import { statusOf, type TaskRow } from "./rows";

export const Head = () => (
  <div class="tasks-row tasks-head" aria-hidden="true">
    <span class="tasks-pick" />
    <span class="tasks-status">Status</span>
    <span class="tasks-goal">Goal</span>
    <span class="tasks-verdict">
      Verdict <span>HRI</span>
    </span>
    <span class="tasks-claims">Claims</span>
    <span class="tasks-level">Level</span>
    <span class="tasks-origin">From</span>
    <span class="tasks-spent numeric">Tokens</span>
    <span class="tasks-spent numeric">Cost</span>
    <span class="tasks-time numeric">Started</span>
  </div>
);

export const Placeholder = () => (
  <div class="tasks-row tasks-placeholder">
    <span class="unseen">Loading</span>
  </div>
);

interface Props {
  row: TaskRow;
  isChosen: boolean;
}

/** A class, so that a row that only scrolls is not drawn again. */
export class Row extends Component<Props> {
  shouldComponentUpdate({ row, isChosen }: Props) {
    return row !== this.props.row || isChosen !== this.props.isChosen;
  }

  render({ row, isChosen }: Props) {
    return (
      <div class={isChosen ? "tasks-row tasks-chosen" : "tasks-row"}>
        <label class="tasks-pick">
          <input
            type="checkbox"
            aria-label={`Compare: ${row.goal}`}
            checked={isChosen}
            onChange={() => toggle(row.id)}
          />
        </label>
        <span class="tasks-status">
          {row.awaits ? (
            <Badge {...STATUSES.paused}>To approve</Badge>
          ) : (
            <StatusBadge status={statusOf(row)} />
          )}
        </span>
        <a class="tasks-goal truncate" href={taskHref(row.task)} title={row.goal}>
          {row.goal || row.id}
        </a>
        <Judgement row={row} />
        <span class="tasks-level">{isTrace(row) ? "–" : row.level}</span>
        <span class="tasks-origin truncate">{originOf(row)}</span>
        <span class="tasks-spent numeric">{row.tokens ? compact(row.tokens) : "–"}</span>
        <span class="tasks-spent numeric">{money(row.cost)}</span>
        <span class="tasks-time numeric">
          <Time at={row.created_at} />
        </span>
      </div>
    );
  }
}

function originOf(row: TaskRow): string {
  if (isTrace(row)) return `${row.source} import`;
  if (row.source === "own") return row.submitted_by ?? "–";
  return row.submitted_by ? `Pushed by ${row.submitted_by}` : "Another store";
}

function Judgement({ row }: { row: TaskRow }) {
  const { decision, hri, claims } = useAudited(row);
  // An audit passes a trace that does not contradict itself, which proves nothing.
  const tone =
    decision && (isTrace(row) && decision === "PASS" ? "neutral" : DECISIONS[decision].tone);
  return (
    <>
      <span class="tasks-verdict">
        {decision && <b class={`toned tone-${tone}`}>{decision}</b>}
        <span class="numeric">{hri?.toFixed(2) ?? "–"}</span>
      </span>
      <span class="tasks-claims">
        {(Object.keys(VERDICTS) as ClaimVerdict[]).map((verdict) => (
          <Tally key={verdict} verdict={verdict} count={claims[verdict]} />
        ))}
      </span>
    </>
  );
}

function Tally({ verdict, count }: { verdict: ClaimVerdict; count: number }) {
  if (!count) return null;
  const { tone, icon: Icon } = VERDICTS[verdict];
  const words = `${count} ${verdict}`;
  return (
    <span class={`toned tone-${tone}`} role="img" aria-label={words} title={words}>
      <Icon size={12} strokeWidth={2.4} />
      {compact(count)}
    </span>
  );
}
