import { ArrowRight, CircleAlert, CircleCheck, History } from "lucide-preact";
import { counted } from "~/lib/format";
import type { Resource } from "~/lib/load";
import { hrefWith, nodeHref, param, taskHref } from "~/lib/router";
import { Button, Card, DecisionBadge, Empty, Failure, Loading, Prose } from "~/ui";
import type { Trial } from "./trial";
import type { ChangedVerdict, Replayed } from "./types";

interface Props {
  trial: Resource<Trial>;
  isEdited: boolean;
  /** Absent once the replay goes as far back as it can. */
  onFurther?: () => void;
}

export const inShort = ({ changed, replayed }: Replayed) =>
  `${counted(changed, "decision")} would have changed, of ${counted(replayed, "past verdict")}.`;

export function Impact(props: Props) {
  const isStale = props.isEdited && props.trial.loading;
  return (
    <Card title="What it would have changed" subtitle={isStale && "Replaying…"} flush>
      <Content {...props} />
    </Card>
  );
}

function Content({ trial, isEdited, onFurther }: Props) {
  const { report, fault } = trial.data ?? {};
  if (!isEdited)
    return (
      <Empty title="Edit a rule to try it on history" icon={History}>
        Past verdicts are decided again as you type. Nothing is in force until you save.
      </Empty>
    );
  if (trial.error) return <Failure error={trial.error} retry={trial.reload} />;
  if (fault)
    return (
      <Empty
        title="A rule cannot be read"
        icon={CircleAlert}
        action={
          param("rule") !== fault.key && (
            <Button href={hrefWith({ rule: fault.key })}>Open it</Button>
          )
        }
      >
        Correct it to see what would change.
      </Empty>
    );
  if (!report) return <Loading label="Replaying" />;
  if (!report.replayed && report.complete)
    return (
      <Empty
        title="The rules are valid, but there is no history yet"
        icon={CircleCheck}
        action={<Button href="#/playground">Open the playground</Button>}
      >
        Each task and each guarded answer leaves a verdict to try them on.
      </Empty>
    );
  return (
    <>
      <div class="stack tight rules-summary" role="status">
        <b>{inShort(report)}</b>
        <small class="muted">
          {report.tried.length > 0 &&
            `The edited rules fire on ${counted(report.fired, "verdict")}. `}
          {report.skipped > 0 && `${counted(report.skipped, "verdict")} cannot be replayed. `}
          {report.changes.length < report.changed &&
            `The first ${report.changes.length} are listed. `}
          {!report.complete && "Older verdicts were left out."}
        </small>
        {!report.complete && onFurther && (
          <div>
            <Button small onClick={onFurther}>
              Go further back
            </Button>
          </div>
        )}
      </div>
      {report.changes.length > 0 && (
        <ul class="rows rules-list rules-verdicts scroller" aria-label="Changed verdicts">
          {report.changes.map((change) => (
            <Changed key={change.verdict} {...change} />
          ))}
        </ul>
      )}
    </>
  );
}

function Changed({ verdict, task, text, before, after, hri_before, hri_after }: ChangedVerdict) {
  return (
    <li class="stack tight">
      <a class="wrap" dir="auto" href={task ? taskHref(task) : nodeHref(verdict)}>
        <Prose text={text || "An empty answer"} />
      </a>
      <div class="row">
        <DecisionBadge decision={before} />
        {before !== after && (
          <>
            <ArrowRight size={13} class="muted" role="img" aria-label="becomes" />
            <DecisionBadge decision={after} />
          </>
        )}
        <small class="muted">
          HRI {hri_before.toFixed(2)}
          {hri_before !== hri_after && ` → ${hri_after.toFixed(2)}`}
        </small>
      </div>
    </li>
  );
}
