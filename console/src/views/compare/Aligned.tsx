/** The runs' calls in step with each other, and the chosen pair in full below. */
import { ChevronDown, ChevronUp, Equal, ListX, Split } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { counted } from "~/lib/format";
import { param, setParams } from "~/lib/router";
import { Badge, Button, Empty, Prose, Segmented } from "~/ui";
import { VirtualList } from "~/ui/VirtualList";
import { Exit } from "../task/steps/Exit";
import { moving } from "../task/steps/keys";
import { Gist } from "../task/steps/StepRow";
import { Opened } from "./Opened";
import { type Comparison, type Move, type Pair, type Run, type Runs, rowFor, SIDES } from "./runs";

const ROW_HEIGHT = 36;
const MOST_IN_SIGHT = 9;
const FILTERS = [
  { value: "", label: "All" },
  { value: "differences", label: "Differences" },
];
const RELATIONS = { result: "Other result", call: "Differs", a: "Only A", b: "Only B" };

export function Aligned({ runs, comparison }: { runs: Runs; comparison: Comparison }) {
  const { pairs, divergence, unit } = comparison;
  const only = param("only") === "differences" ? "differences" : "";
  const differing = useMemo(
    () => [...pairs.keys()].filter((at) => pairs[at]?.relation !== "same"),
    [pairs],
  );
  const listed = useMemo(() => (only ? differing : [...pairs.keys()]), [only, pairs, differing]);
  const asked = Number(param("at")) - 1;
  const chosen = pairs[asked] ? asked : (divergence?.at ?? 0);
  const place = listed.indexOf(chosen);
  const choose = (at?: number) => at !== undefined && setParams({ at: at + 1 }, { replace: true });
  if (!pairs.length)
    return (
      <Empty icon={ListX} title="There are no steps to align">
        Neither agent has made a call or said anything.
      </Empty>
    );
  const listening = { onKeyDown: moving(place, listed.length, (to) => choose(listed[to])) };
  return (
    <>
      <div class="card">
        <div class="row task-tools compare-tools">
          <Segmented
            label="Show"
            options={FILTERS}
            value={only}
            onValue={(to) => setParams({ only: to })}
          />
          <small class="grow muted">
            {counted(differing.length, "difference")}
            <span> in the agents' {unit === "call" ? "calls and answers" : "messages"}</span>
          </small>
          <Button
            small
            icon={ChevronUp}
            label="Previous difference"
            onClick={() => choose(differing.findLast((at) => at < chosen))}
          />
          <Button
            small
            icon={ChevronDown}
            label="Next difference"
            onClick={() => choose(differing.find((at) => at > chosen))}
          />
        </div>
        {listed.length > 0 && (
          <div
            class="compare-pairs"
            style={{ height: `${Math.min(listed.length, MOST_IN_SIGHT) * ROW_HEIGHT}px` }}
            {...listening}
          >
            <VirtualList
              label="Aligned steps"
              count={listed.length}
              rowHeight={ROW_HEIGHT}
              start={Math.max(0, place - 3)}
              reveal={place}
            >
              {(index) => {
                const at = listed[index] as number;
                const pair = pairs[at] as Pair;
                return (
                  <button
                    type="button"
                    class={`compare-pair compare-is-${pair.relation}`}
                    tabIndex={-1}
                    aria-current={at === chosen}
                    onClick={() => choose(at)}
                  >
                    <Half run={runs.a} move={pair.a} />
                    <Relation pair={pair} isParting={at === divergence?.at} />
                    <Half run={runs.b} move={pair.b} />
                  </button>
                );
              }}
            </VirtualList>
          </div>
        )}
      </div>
      <div class="compare-sides compare-top">
        {SIDES.map((side) => (
          <Opened key={side} side={side} run={runs[side]} move={pairs[chosen]?.[side]} />
        ))}
      </div>
    </>
  );
}

function Relation({ pair: { relation }, isParting }: { pair: Pair; isParting: boolean }) {
  return (
    <span class="compare-relation">
      {isParting ? (
        <Badge tone="accent" icon={Split}>
          Parted
        </Badge>
      ) : relation === "same" ? (
        <Equal size={13} class="muted" aria-label="Alike" />
      ) : (
        <small class="muted">{RELATIONS[relation]}</small>
      )}
    </span>
  );
}

function Half({ run, move }: { run: Run; move: Move | null }) {
  if (!move) return <span class="compare-half compare-absent" />;
  const row = rowFor(run, move);
  const call = row?.calls.find(({ iri }) => iri === move.node);
  return (
    <span class="compare-half">
      <small class="muted numeric">{row?.step}</small>
      <span class="truncate grow">{call ? <Gist entry={call} /> : <Prose text={move.text} />}</span>
      {call && (call.exit || call.refused) ? <Exit {...call} /> : null}
    </span>
  );
}
