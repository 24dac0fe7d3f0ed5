import { percent } from "~/lib/format";
import { Badge, Card, Prose } from "~/ui";
import { stepHref } from "../links";
import { isNumbered, rowOf, speakerOf, type Timeline } from "../rows";
import type { Overview } from "../types";

export function Diagnosis({ task, timeline }: { task: Overview; timeline?: Timeline }) {
  if (!task.causes.length) return null;
  const citesSteps = !task.format && task.causes.some(({ reason }) => /step \d/.test(reason));
  return (
    <Card title="Diagnosis" subtitle="Where it went wrong, likeliest first">
      {task.causes.map(({ node, step, kind, reason, confidence }, i) => {
        const row =
          timeline &&
          (node ? rowOf(timeline, node) : timeline.rows.find(({ head }) => head.index === step));
        return (
          <div key={i} class="stack tight task-exhibit">
            <div class="row">
              <Badge tone={i ? "neutral" : "bad"}>{kind}</Badge>
              <small class="muted">Confidence {percent(confidence)}</small>
              {row && (
                <a class="task-far" href={stepHref(row.head.iri)}>
                  {isNumbered(row) ? `Step ${row.step}, ` : ""}
                  {speakerOf(row.head)}
                </a>
              )}
            </div>
            <p class="wrap">
              <Prose text={reason} />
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
