import { capitalised, percent } from "~/lib/format";
import { Badge, Card, Prose } from "~/ui";
import { stepHref } from "../links";
import { withoutFlags } from "../reason";
import { isNumbered, rowOf, speakerOf, type Timeline } from "../rows";
import type { Cause, Overview } from "../types";

const CITED = /\b(?:at|up to|by) steps? \d+(?: → \d+)*/gi;

/** A diagnosis counts messages and checks as steps too. Null if its count cannot be retraced. */
function renumbering(causes: Cause[], { rows }: Timeline) {
  const counted = rows.filter(
    ({ head: { kind, name } }) =>
      ["goal", "note", "model", "tool"].includes(kind) ||
      (kind === "intervention" && name === "steer"),
  );
  const isRetraced = causes.every(({ node, step }) => counted[step]?.head.iri === node);
  if (!isRetraced || rows.some(({ head }) => head.part)) return null;
  const ours = (cited: string) => cited.replace(/\d+/g, (n) => `${counted[Number(n)]?.step ?? n}`);
  return (reason: string) => reason.replace(CITED, ours);
}

export function Diagnosis({ task, timeline }: { task: Overview; timeline?: Timeline }) {
  if (!task.causes.length) return null;
  const renumbered = !task.format && timeline && renumbering(task.causes, timeline);
  const citesSteps =
    !task.format && !renumbered && task.causes.some(({ reason }) => reason.match(CITED));
  return (
    <Card title="Diagnosis" subtitle="Where it went wrong, likeliest first">
      {task.causes.map(({ node, step, kind, reason, confidence }, i) => {
        const row =
          timeline &&
          (node ? rowOf(timeline, node) : timeline.rows.find(({ head }) => head.index === step));
        return (
          <div key={i} class="stack tight task-exhibit">
            <div class="row">
              <Badge tone={i ? "neutral" : "bad"}>{capitalised(kind.replaceAll("-", " "))}</Badge>
              <small class="muted">Confidence {percent(confidence)}</small>
              {row && (
                <a class="task-far" href={stepHref(row.head.iri)}>
                  {isNumbered(row) ? `Step ${row.step}, ` : ""}
                  {speakerOf(row.head)}
                </a>
              )}
            </div>
            <p class="wrap">
              <Prose text={withoutFlags(renumbered ? renumbered(reason) : reason)} />
            </p>
          </div>
        );
      })}
      {citesSteps && (
        <small class="muted">
          <Prose text="Within a reason, steps are numbered as `woodox diagnose` does, which counts messages and checks too." />
        </small>
      )}
    </Card>
  );
}
