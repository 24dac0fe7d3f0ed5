import { FileDiff } from "lucide-preact";

import { useLoad, useReloadOn } from "~/lib/load";
import { Diff, Empty, Loaded, Notice, Prose } from "~/ui";
import type { Timeline } from "./rows";
import { useSource } from "./source";
import type { Changes, Overview } from "./types";
import { isUnderWay } from "./useTask";

const MOST_FILES = 500;

export function ChangesMade({ task, timeline }: { task: Overview; timeline?: Timeline }) {
  const source = useSource();
  const changes = useLoad(source.changes, [source]);
  useReloadOn(changes, timeline);
  useReloadOn(changes, task.status);
  return (
    <Loaded resource={changes}>
      {(made) =>
        made.diff || (made.diff === null && made.files.length) ? (
          <>
            {!task.format && !isUnderWay(task.status) && task.summary && (
              <p class="wrap">
                <Prose text={task.summary} />
              </p>
            )}
            <Changed changes={made} />
          </>
        ) : (
          <Empty
            icon={FileDiff}
            title={task.format ? "No change is recorded" : "No file has changed"}
          >
            {isUnderWay(task.status)
              ? "Edits show here as they are made. A part's show once it is merged."
              : "The timeline shows what it did instead."}
          </Empty>
        )
      }
    </Loaded>
  );
}

export function Changed({ changes: { diff, files, is_cut } }: { changes: Changes }) {
  if (diff === null && files.length)
    return (
      <div class="stack tight">
        <p class="muted">
          These files were written. Their contents are not kept here, so there is no diff.
        </p>
        <ul class="rows task-files">
          {files.slice(0, MOST_FILES).map((path) => (
            <li key={path} class="mono wrap">
              {path}
            </li>
          ))}
          {files.length > MOST_FILES && <li class="muted">and {files.length - MOST_FILES} more</li>}
        </ul>
      </div>
    );
  return diff ? (
    <>
      {is_cut && (
        <Notice tone="warn">Only the first million characters of the diff are shown.</Notice>
      )}
      <Diff text={diff} />
    </>
  ) : null;
}
