/** The task's stages and parts as a graph that lights up as it runs. */
import { Check, CircleDashed } from "lucide-preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { capitalised, number } from "~/lib/format";
import { taskHref } from "~/lib/router";
import { Card, type Look, STATUSES } from "~/ui";
import { stepHref } from "../links";
import { speakerOf, type Timeline } from "../rows";
import { useSource } from "../source";
import type { Box, Overview } from "../types";
import { isUnderWay } from "../useTask";
import { laidOut, type Place, turnsIn } from "./layout";

/** A wide graph shrinks this far, and then scrolls. */
const SMALLEST = 0.8;
const LOOKS: Record<Box["state"], Look> = {
  ...STATUSES,
  waiting: { tone: "neutral", icon: CircleDashed },
  done: { tone: "neutral", icon: Check },
  skipped: { tone: "neutral", icon: CircleDashed },
};

export function Topology({ task, timeline }: { task: Overview; timeline?: Timeline }) {
  const turns = useMemo(
    () => task.format && timeline && turnsIn(timeline),
    [task.format, timeline],
  );
  const graph = turns || task.graph;
  // Its shape changes seldom, and laying out a large workflow is slow.
  const shape = JSON.stringify([
    graph.boxes.map((b) => b.id),
    graph.arrows.map((a) => [a.from, a.to]),
  ]);
  const { place, drawn, paths, width, height } = useMemo(() => laidOut(graph), [shape]);
  const taken = new Set(graph.arrows.filter((a) => a.taken).map((a) => `${a.from} ${a.to}`));
  const head = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(Number.POSITIVE_INFINITY);
  const zoom = Math.max(SMALLEST, Math.min(1, room / width));
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([seen]) =>
      requestAnimationFrame(() => seen && setRoom(seen.contentRect.width - 1)),
    );
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, [shape]);
  useLayoutEffect(() => {
    const active =
      graph.boxes.find(({ state }) => state === "running" || state === "paused") ??
      graph.boxes.find(({ state }) => state === "failed" || state === "blocked");
    const view = scroller.current;
    if (active && view) view.scrollLeft = place(active.id).x * zoom - view.clientWidth / 2;
  }, [shape, zoom]);
  if (!graph.boxes.length) return null;
  const latest = isUnderWay(task.status) && timeline?.rows.at(-1);
  const doing = latest && (latest.calls.at(-1) ?? latest.head);
  return (
    <Card
      title="Topology"
      subtitle={task.format && "Who spoke after whom, as read from the trace"}
      actions={
        doing && (
          <a class="truncate task-latest" href={stepHref(doing.iri)}>
            {speakerOf(doing)}: {doing.name} {doing.text}
          </a>
        )
      }
      flush
    >
      <div ref={scroller} class="scroller task-topology" tabIndex={0}>
        <div style={{ width: `${width}px`, height: `${height}px`, zoom: `${zoom}` }}>
          <svg width={width} height={height} aria-hidden="true">
            <marker
              id={head}
              viewBox="0 0 6 6"
              refX="5"
              refY="3"
              markerWidth="5"
              markerHeight="5"
              orient="auto"
            >
              <path d="M0,0L6,3L0,6z" />
            </marker>
            {drawn.map(({ from, to }, i) => (
              <path
                key={i}
                d={paths[i]}
                class={taken.has(`${from} ${to}`) ? "taken" : ""}
                marker-end={`url(#${head})`}
              />
            ))}
          </svg>
          <ul aria-label="Stages and parts">
            {graph.boxes.map((box) => (
              <Drawn key={box.id} box={box} place={place(box.id)} isTurn={Boolean(turns)} />
            ))}
          </ul>
        </div>
      </div>
    </Card>
  );
}

function Drawn({ box, place, isTurn }: { box: Box; place: Place; isTurn: boolean }) {
  const { tone, icon: Icon } = LOOKS[box.state];
  const { x, y, width, height } = place;
  const href = useSource().server && box.task ? taskHref(box.task) : undefined;
  const Tag = href ? "a" : "div";
  const times = (box.visits ?? 0) > 1 || isTurn ? `×${number(box.visits ?? 0)}` : "";
  const note =
    box.phase ?? (box.disposition === box.state ? "" : box.disposition?.replace("-", " "));
  const frame = { left: x - width / 2, top: y - height / 2, width, height };
  return (
    <li
      class={`task-box ${box.state} tone-${tone}`}
      style={Object.fromEntries(Object.entries(frame).map(([side, px]) => [side, `${px}px`]))}
      title={[box.label, box.goal, box.reason].filter(Boolean).join("\n")}
    >
      <Tag href={href}>
        {!isTurn && <Icon size={13} class={box.state === "running" ? "spin toned" : "toned"} />}
        <b class="truncate">{box.label}</b>
        <small class="truncate">
          {!isTurn && capitalised([box.state, note].filter(Boolean).join(", "))} {times}
        </small>
      </Tag>
    </li>
  );
}
