import { useState } from "preact/hooks";
import { idOf } from "~/lib/format";
import type { Resource } from "~/lib/load";
import { taskHref } from "~/lib/router";
import { Badge, Button, Dialog, Loaded, StatusBadge, Time } from "~/ui";
import type { Overview } from "../task/types";
import { Mark } from "./Mark";
import { Search } from "./Picker";
import type { Side } from "./runs";

interface Props {
  side: Side;
  overview: Resource<Overview>;
  other?: Overview;
}

export function RunCard({ side, overview, other }: Props) {
  const [isChoosing, setChoosing] = useState(false);
  const [name, close] = [side.toUpperCase(), () => setChoosing(false)];
  return (
    <section class="card compare-run" aria-label={`Run ${name}`}>
      <Mark side={side} />
      <Loaded resource={overview}>
        {(task) => (
          <div class="stack tight grow">
            <a class="truncate" dir="auto" href={taskHref(task.task)}>
              {task.goal.trim().slice(0, 400) || "A run with no goal"}
            </a>
            <div class="row task-byline muted">
              <StatusBadge status={task.status} />
              <Badge>{task.format ? `Imported: ${task.format}` : task.level}</Badge>
              {other && task.parent === other.task && (
                <Badge tone="accent">
                  {task.whole !== task.task ? "Part of" : task.format ? "Begun by" : "Fork of"}{" "}
                  {side === "a" ? "B" : "A"}
                </Badge>
              )}
              <Time at={task.created_at} />
              <span class="mono">…{idOf(task.task).slice(-6)}</span>
            </div>
          </div>
        )}
      </Loaded>
      <Button small label={`Change run ${name}`} onClick={() => setChoosing(true)}>
        Change
      </Button>
      {isChoosing && (
        <Dialog title={`Choose run ${name}`} wide onClose={close}>
          <Search side={side} other={other} onChosen={close} />
        </Dialog>
      )}
    </section>
  );
}
