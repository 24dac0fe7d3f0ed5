/** Counts as bars, each a link to its tasks. */
import type { ComponentChildren } from "preact";
import type { Decision, Status } from "~/api/types";
import { counted, number, percent } from "~/lib/format";
import type { Tone } from "~/lib/theme";
import { Card, DECISIONS, DecisionBadge, STATUSES, StatusBadge } from "~/ui";
import { type Stats, sum, tasksHref } from "./stats";

const MEANINGS: Record<Decision, string> = {
  PASS: "Delivered as it was",
  REWRITE: "Sent back to be corrected",
  BLOCK: "Withheld",
};

export function Statuses({ stats }: { stats: Stats }) {
  const statuses = (Object.keys(STATUSES) as Status[]).filter((status) => status in stats.tasks);
  return (
    <Card title="Tasks by status" flush>
      <ul class="dashboard-shares">
        {statuses.map((status) => (
          <Share
            key={status}
            count={stats.tasks[status] ?? 0}
            of={sum(stats.tasks)}
            tone={STATUSES[status].tone}
            href={tasksHref(stats, { status })}
          >
            <StatusBadge status={status} />
          </Share>
        ))}
      </ul>
    </Card>
  );
}

export function Decisions({ stats }: { stats: Stats }) {
  const { decisions, verdicts } = stats.totals;
  return (
    <Card title="Decisions" subtitle={counted(verdicts, "verdict")} flush>
      <ul class="dashboard-shares">
        {(Object.keys(DECISIONS) as Decision[]).map((decision) => (
          <Share
            key={decision}
            count={decisions[decision]}
            of={verdicts}
            tone={DECISIONS[decision].tone}
            href={tasksHref(stats, { decision })}
            note={MEANINGS[decision]}
          >
            <DecisionBadge decision={decision} />
          </Share>
        ))}
      </ul>
      <small class="muted dashboard-note">
        Each round of a task has a verdict, as has each guarded answer. A link lists the tasks that
        ended so.
      </small>
    </Card>
  );
}

interface ShareProps {
  count: number;
  of: number;
  tone: Tone;
  href: string;
  note?: string;
  children: ComponentChildren;
}

function Share({ count, of, tone, href, note, children }: ShareProps) {
  const share = of && count / of;
  return (
    <li>
      <a class={`dashboard-share tone-${tone}`} href={href}>
        <span class="row">{children}</span>
        <i style={{ "--share": count ? `max(3px, ${share * 100}%)` : "0" }} />
        <b class="numeric">{number(count)}</b>
        <span class="numeric muted">{count && share < 0.005 ? "<1%" : percent(share)}</span>
        {note && <small class="muted">{note}</small>}
      </a>
    </li>
  );
}
