import { idOf } from "~/lib/format";
import { useLoad, useReloadOn } from "~/lib/load";
import { taskHref } from "~/lib/router";
import { Card, Loaded, Loading } from "~/ui";
import type { Row } from "../task/rows";
import { Told } from "../task/steps/Detail";
import { type Move, type Run, rowFor, type Side } from "./runs";

/** One side's step in full. */
export function Opened({ side, run, move }: { side: Side; run: Run; move?: Move | null }) {
  const row = rowFor(run, move);
  const there = row && taskHref(run.task.task, { tab: "timeline", step: idOf(row.head.iri) });
  return (
    <Card
      title={`${side.toUpperCase()}${row ? `, step ${row.step}` : ""}`}
      actions={there && <a href={there}>In its timeline</a>}
      class="task"
    >
      {row ? (
        <InFull run={run} row={row} />
      ) : move ? (
        <Loading />
      ) : (
        <p class="muted">This run has no step here.</p>
      )}
    </Card>
  );
}

function InFull({ run: { source, task }, row }: { run: Run; row: Row }) {
  const step = useLoad((signal) => source.step(row.head.iri, signal), [row.head.iri]);
  useReloadOn(step, row.calls.map(({ ended }) => ended).join());
  return (
    <Loaded resource={step}>
      {(found) => <Told row={row} step={found} isDated={!task.format} />}
    </Loaded>
  );
}
