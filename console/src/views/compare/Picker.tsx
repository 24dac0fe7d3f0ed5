/** Choosing a run by search. */
import { SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { get } from "~/api/client";
import { idOf } from "~/lib/format";
import { useLoad } from "~/lib/load";
import { setParams } from "~/lib/router";
import { Badge, Card, Empty, Form, Loaded, StatusBadge, TextField, Time } from "~/ui";
import type { Overview } from "../task/types";
import { statusOf, type TaskRow } from "../tasks/rows";
import type { Side } from "./runs";

const MOST = 30;
const GOAL_WORDS = 8;

interface Props {
  side: Side;
  other?: Overview;
  onChosen?: () => void;
}

export const Picker = (props: Props) => (
  <Card title={`Choose run ${props.side.toUpperCase()}`}>
    <Search {...props} />
  </Card>
);

export function Search({ side, other, onChosen }: Props) {
  const [sought, setSought] = useState("");
  const found = useLoad((signal) => find(sought, other, signal), [sought, other?.task], {
    keep: true,
  });
  function choose(row?: TaskRow) {
    if (!row) return;
    onChosen?.();
    setParams({ [side]: row.id, at: null });
  }
  return (
    <>
      <Form onSubmit={() => found.loading || choose(found.data?.[0])}>
        <TextField
          label={`Search for run ${side.toUpperCase()}`}
          hideLabel
          type="search"
          placeholder="Search by goal, summary or id"
          autoFocus={Boolean(onChosen)}
          value={sought}
          onValue={setSought}
        />
      </Form>
      <Loaded resource={found.error ? { ...found, data: undefined } : found}>
        {(rows) =>
          rows.length ? (
            <ul class="menu scroller compare-found" aria-label="Runs">
              {rows.map((row) => (
                <li key={row.id}>
                  <button type="button" onClick={() => choose(row)}>
                    <span class="compare-status">
                      <StatusBadge status={statusOf(row)} />
                    </span>
                    <span class="truncate grow">{row.goal || row.id}</span>
                    {row.task === other?.parent && <Badge tone="accent">Its origin</Badge>}
                    {row.source !== "own" && <Badge>Imported</Badge>}
                    <small class="muted mono">…{row.id.slice(-6)}</small>
                    <small class="muted numeric">
                      <Time at={row.created_at} />
                    </small>
                  </button>
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon={SearchX} title={sought ? "No run matches" : "There is no run to choose"}>
              {sought ? "Try fewer words." : "Start a task, fork one, or import a trace."}
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

/** Before anything is typed, the other run's origin and those with its goal come first. */
async function find(sought: string, other: Overview | undefined, signal: AbortSignal) {
  const goal = other?.goal.slice(0, 200).split(/\s+/, GOAL_WORDS).join(" ");
  const typed = sought.trim().replace(/^urn:woodox:task:/, "");
  const queries = typed ? [typed] : [other?.parent && idOf(other.parent), goal].filter(Boolean);
  const lists = await Promise.all(
    [...queries, ...(typed ? [] : [""])].map((q) =>
      get<TaskRow[]>("/tasks", { q: q?.slice(0, 1000), form: "row", limit: MOST }, signal),
    ),
  );
  const rows = new Map(lists.flat().map((row) => [row.task, row]));
  return [...rows.values()].filter(({ task }) => task !== other?.task).slice(0, MOST);
}
