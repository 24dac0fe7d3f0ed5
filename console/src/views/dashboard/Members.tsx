/** Verify-before-assertion: how each member's assertions were ruled. */
import { Users } from "lucide-preact";
import { get } from "~/api/client";
import { useLive } from "~/api/live";
import { capitalised, number, percent } from "~/lib/format";
import { hrefWith, nodeHref, param, setParams } from "~/lib/router";
import {
  Badge,
  Card,
  type Column,
  Dialog,
  Empty,
  Loaded,
  type Look,
  Table,
  Time,
  VERDICTS,
} from "~/ui";
import { type Ruling, type Stats, sum } from "./stats";

type Member = [name: string, counts: Record<Ruling, number>];

interface Assertion {
  iri: string;
  created_at: string;
  content: string;
  outcome: Ruling;
  reason: string;
}

const MOST = 100;
const RULINGS: Record<Ruling, Look> = {
  pass: VERDICTS.supported,
  warn: VERDICTS.unverifiable,
  reject: VERDICTS.contradicted,
};

const MEMBERS: Column<Member>[] = [
  {
    title: "Member",
    cell: ([member]) => (
      <a class="truncate dashboard-member" href={hrefWith({ member })} title={member}>
        {member}
      </a>
    ),
  },
  ...(Object.keys(RULINGS) as Ruling[]).map((ruling) => ({
    title: capitalised(ruling),
    numeric: true,
    cell: ([, counts]: Member) => (
      <span class={counts[ruling] ? `toned tone-${RULINGS[ruling].tone}` : "muted"}>
        {number(counts[ruling])}
      </span>
    ),
  })),
  { title: "Rate", numeric: true, cell: ([, counts]) => percent(counts.pass / sum(counts)) },
];

const ASSERTIONS: Column<Assertion>[] = [
  {
    title: "Ruling",
    cell: ({ outcome }) => <Badge {...RULINGS[outcome]}>{capitalised(outcome)}</Badge>,
  },
  {
    title: "Assertion",
    cell: ({ iri, content, reason }) => (
      <div class="dashboard-assertion">
        <a href={nodeHref(iri)}>{content.slice(0, 300)}</a>
        <small class="muted">{reason}</small>
      </div>
    ),
  },
  { title: "When", numeric: true, cell: ({ created_at }) => <Time at={created_at} /> },
];

export function Members({ stats, days }: { stats: Stats; days: string }) {
  const members = Object.entries(stats.assertions).sort(([, a], [, b]) => sum(b) - sum(a));
  const member = param("member");
  return (
    <Card
      title="Verification by member"
      subtitle={members.length > MOST && `The busiest ${MOST}`}
      class="dashboard-members"
      flush
    >
      {members.length ? (
        <Table label="Rulings by member" columns={MEMBERS} rows={members.slice(0, MOST)} />
      ) : (
        <Empty title="No assertions in this period" icon={Users}>
          Have one checked with <code>woodox verify check MEMBER TYPE CONTENT</code>.
        </Empty>
      )}
      {member && <Assertions member={member} days={days} />}
    </Card>
  );
}

function Assertions({ member, days }: { member: string; days: string }) {
  const query = { member_id: member, days, limit: MOST };
  const log = useLive(
    (signal) => get<Assertion[]>("/api/verification/log", query, signal),
    [member, days],
  );
  return (
    <Dialog
      title={`Latest assertions of ${member}`}
      wide
      onClose={() => setParams({ member: null })}
    >
      <Loaded resource={log}>
        {(rows) =>
          rows.length ? (
            <Table label="Assertions" columns={ASSERTIONS} rows={rows} />
          ) : (
            <Empty title="None in this period">Choose a longer one.</Empty>
          )
        }
      </Loaded>
    </Dialog>
  );
}
