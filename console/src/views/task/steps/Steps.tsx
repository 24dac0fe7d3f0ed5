/** The timeline: light rows in a virtual list, and the chosen one in full beside it. */
import { ArrowDownToLine, ListX } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { idOf } from "~/lib/format";
import { param, setParams } from "~/lib/router";
import { Button, Empty, Segmented, TextField } from "~/ui";
import { VirtualList } from "~/ui/VirtualList";
import { hasFailed, type Row, rowOf, speakerOf, type Timeline } from "../rows";
import type { Overview } from "../types";
import { isUnderWay } from "../useTask";
import { Detail } from "./Detail";
import { moving } from "./keys";
import { StepRow } from "./StepRow";

const FILTERS = [
  { value: "", label: "All", keeps: () => true },
  { value: "problems", label: "Problems", keeps: hasFailed },
  { value: "edits", label: "Edits", keeps: (row: Row) => row.calls.some((call) => call.edits) },
  { value: "checks", label: "Checks", keeps: (row: Row) => speakerOf(row.head) === "Check" },
];

export function Steps({ task, timeline }: { task: Overview; timeline: Timeline }) {
  const [only, sought, asked] = [param("only") ?? "", param("q") ?? "", param("step")];
  const parts = new Map(task.graph.boxes.map((box) => [box.task ?? "", box.label]));
  const rows = useMemo(() => {
    const keeps = FILTERS.find(({ value }) => value === only)?.keeps ?? (() => true);
    const words = sought.toLowerCase().split(/\s+/).filter(Boolean);
    return timeline.rows.filter((row) => keeps(row) && holds(row, words, parts));
  }, [timeline, only, sought, parts.size]);
  const isLive = isUnderWay(task.status);
  const [isFollowing, setFollowing] = useState(isLive && !asked);
  const chosen = isFollowing ? rows.at(-1) : (rowOf(timeline, asked) ?? rows[0]);
  const place = chosen ? rows.indexOf(chosen) : -1;
  const detail = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => detail.current?.scrollTo(0, 0), [chosen?.head.iri]);
  function choose(row?: Row, replace = true) {
    setFollowing(false);
    if (row) setParams({ step: idOf(row.head.iri) }, { replace });
  }
  const move = moving(place, rows.length, (to) => choose(rows[to]));
  // Whoever reaches into the list or the step is reading, and must not be carried off.
  const stay = () => isFollowing && choose(chosen);
  const listening = { onKeyDown: move, onWheel: stay, onTouchMove: stay, onPointerDown: stay };
  return (
    <div class="card task-steps">
      <div class="task-list">
        <div class="row task-tools">
          <Segmented
            label="Show"
            options={FILTERS}
            value={only}
            onValue={(to) => setParams({ only: to })}
          />
          <div class="grow">
            <TextField
              label="Filter the steps"
              hideLabel
              type="search"
              placeholder="Filter"
              value={sought}
              onValue={(q) => setParams({ q }, { replace: true })}
            />
          </div>
          {isLive && (
            <Button
              icon={ArrowDownToLine}
              label="Follow the latest step"
              pressed={isFollowing}
              onClick={() => (isFollowing ? stay() : setFollowing(true))}
            />
          )}
        </div>
        {rows.length ? (
          <div class="task-rows" {...listening}>
            <VirtualList label="Steps" count={rows.length} rowHeight={36} reveal={place}>
              {(index) => {
                const row = rows[index] as Row;
                return (
                  <StepRow
                    row={row}
                    part={parts.get(row.head.part ?? "-")}
                    isChosen={index === place}
                    isLive={isLive}
                    onChoose={() => {
                      choose(row, false);
                      detail.current?.scrollIntoView({ block: "nearest" });
                    }}
                  />
                );
              }}
            </VirtualList>
          </div>
        ) : (
          <Empty
            icon={ListX}
            title={timeline.rows.length ? "No step matches" : "No step is recorded"}
          >
            {timeline.rows.length
              ? "Choose All, or clear the filter."
              : "See the Frame tab for its goal."}
          </Empty>
        )}
      </div>
      <div
        ref={detail}
        class="scroller task-detail"
        tabIndex={0}
        onWheel={stay}
        onPointerDown={stay}
      >
        {chosen && <Detail task={task} row={chosen} part={parts.get(chosen.head.part ?? "-")} />}
      </div>
    </div>
  );
}

function holds({ head, calls }: Row, words: string[], parts: Map<string, string>): boolean {
  if (!words.length) return true;
  const said = [head, ...calls].flatMap(({ name, text }) => [name, text]);
  const text = [speakerOf(head), parts.get(head.part ?? "-"), ...said].join(" ").toLowerCase();
  return words.every((word) => text.includes(word));
}
