import { capitalised, dateTime } from "~/lib/format";
import { LEVELS } from "~/lib/levels";
import { Badge, CopyButton, Time, useTitle } from "~/ui";
import { Actions } from "./Actions";
import { TaskLink } from "./links";
import { useSource } from "./source";
import type { Overview } from "./types";

function wayOf({ topology, level }: Overview): string {
  const name = topology && topology !== level ? capitalised(topology) : LEVELS[level];
  return name ? `${level} · ${name}` : level;
}

export function Heading({ task, onDone }: { task: Overview; onDone: () => void }) {
  const { server } = useSource();
  const title = task.goal.trim().slice(0, 400) || "A run with no goal";
  const kinship = task.whole !== task.task ? "Part of" : task.format ? "Begun by" : "Fork of";
  useTitle(title);
  return (
    <div class="task-heading">
      <div class="stack tight grow">
        <h1 dir="auto" title={title}>
          {title}
        </h1>
        <div class="row task-byline muted">
          <Badge>{task.format ? `Imported: ${task.format}` : wayOf(task)}</Badge>
          {task.outside_agent && <span class="truncate">Outside agent: {task.outside_agent}</span>}
          {task.is_imported && !task.format && <Badge tone="warn">From another store</Badge>}
          {task.agent && task.agent !== task.format && <span class="truncate">{task.agent}</span>}
          {task.submitted_by && (
            <span class="truncate">
              {task.is_imported ? "Sent" : "Submitted"} by {task.submitted_by}
            </span>
          )}
          {server ? <Time at={task.created_at} /> : <span>{dateTime(task.created_at)}</span>}
          {task.parent && <TaskLink task={task.parent}>{kinship} another task</TaskLink>}
          {task.follows && <TaskLink task={task.follows}>Follows an earlier task</TaskLink>}
          <span class="row task-id">
            <span class="mono truncate">{task.task.split(":").at(-1)}</span>
            <CopyButton text={task.task} label="Copy the task's IRI" />
          </span>
        </div>
      </div>
      {server && <Actions task={task} server={server} onDone={onDone} />}
    </div>
  );
}
