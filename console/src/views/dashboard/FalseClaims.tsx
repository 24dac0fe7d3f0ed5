import { ShieldCheck } from "lucide-preact";
import { nodeHref, taskHref } from "~/lib/router";
import { Button, Card, Empty, Prose, Time, VERDICTS } from "~/ui";
import { type Stats, tasksHref } from "./stats";

const MOST = 5;

export function FalseClaims({ stats }: { stats: Stats }) {
  // An agent that repeats itself would fill the card.
  const claims = stats.false_claims
    .filter(
      ({ task, text }, i, all) => i === all.findIndex((c) => c.task === task && c.text === text),
    )
    .slice(0, MOST);
  const Cross = VERDICTS.contradicted.icon;
  const all = (
    <Button small variant="ghost" href={tasksHref(stats, { caught: true })}>
      All their tasks
    </Button>
  );
  return (
    <Card title="Latest false claims" actions={claims.length > 0 && all} flush>
      {claims.length ? (
        <ul class="rows">
          {claims.map(({ iri, text, reason, task, goal, created_at }) => (
            <li key={iri}>
              <a
                class="dashboard-claim"
                href={task ? taskHref(task, { claim: iri }) : nodeHref(iri)}
              >
                <Cross size={14} strokeWidth={2.4} class="tone-bad toned" />
                <b class="truncate" title={text}>
                  <Prose text={text} />
                </b>
                <small class="muted numeric">
                  <Time at={created_at} />
                </small>
                <small class="muted">
                  <span class="truncate" title={reason}>
                    <Prose text={reason} />
                  </span>
                  <span class="truncate">{goal ?? "A verified answer"}</span>
                </small>
              </a>
            </li>
          ))}
        </ul>
      ) : (
        <Empty title="None in this period" icon={ShieldCheck}>
          A claim that the evidence contradicts is listed here.
        </Empty>
      )}
    </Card>
  );
}
