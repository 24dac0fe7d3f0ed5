import { Waypoints } from "lucide-preact";
import { get } from "~/api/client";
import { useLoad } from "~/lib/load";
import { href, nodeHref } from "~/lib/router";
import { Button, Card, Empty, Loaded, StatusBadge, Time } from "~/ui";
import { statusOf, type TaskRow } from "../tasks/rows";

/** Tasks to start from: the latest, or those that have the words. */
export function Start({ words }: { words: string }) {
  const tasks = useLoad(
    (signal) => get<TaskRow[]>("/tasks", { q: words, form: "row", limit: 15 }, signal),
    [words],
  );
  return (
    <Card
      flush
      title="Start from a task"
      subtitle={words ? `Those that match “${words}”` : "The latest first"}
    >
      <Loaded resource={tasks}>
        {(rows) =>
          rows.length ? (
            <ul class="rows explorer-start">
              {rows.map((row) => (
                <li key={row.task}>
                  <a href={nodeHref(row.task)}>
                    <span class="grow truncate">{row.goal}</span>
                    <StatusBadge status={statusOf(row)} />
                    <small class="muted">
                      <Time at={row.created_at} />
                    </small>
                  </a>
                </li>
              ))}
            </ul>
          ) : (
            <Empty
              icon={Waypoints}
              title={words ? "No task matches" : "The graph is empty"}
              action={!words && <Button href={href("/tasks")}>Go to tasks</Button>}
            >
              {words
                ? "Try other words, or paste a node's IRI."
                : "Run or import a task. Each call, claim and piece of evidence becomes a node here."}
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
