/** Where the topology's boxes and arrows go. */
import { Graph as Layers, layout } from "@dagrejs/dagre";
import { speakerOf, type Timeline } from "../rows";
import type { Arrow, Box, Graph } from "../types";

export interface Place {
  x: number;
  y: number;
  width: number;
  height: number;
}

const STAGE = { width: 92, height: 44 };
const PART = { width: 156, height: 48 };
const LANE = 13;
const MOST_SPEAKERS = 12;

export function laidOut({ boxes, arrows }: Graph) {
  const layers = new Layers();
  layers.setGraph({ rankdir: "LR", nodesep: 12, ranksep: 28, edgesep: 8, marginx: 6, marginy: 6 });
  // Dagre stacks the first at the bottom.
  for (const box of boxes.toReversed())
    layers.setNode(box.id, { ...(box.goal === undefined ? STAGE : PART) });
  const drawn = arrows.filter(({ from, to }) => layers.hasNode(from) && layers.hasNode(to));
  for (const { from, to, back } of drawn.toReversed()) if (!back) layers.setEdge(from, to, {});
  layout(layers);
  const place = (id: string) => layers.node(id) as Place;
  const { width = 0, height = 0 } = layers.graph();
  let floor = height;
  const paths = drawn.map((arrow) => {
    const [from, to] = [place(arrow.from), place(arrow.to)];
    if (!arrow.back)
      return forward(from, to, layers.edge(arrow.from, arrow.to).points.slice(1, -1));
    floor += LANE;
    return backward(from, to, floor - 4);
  });
  return { place, drawn, paths, width, height: floor };
}

/** Through the gaps that dagre has left between boxes. */
function forward(from: Place, to: Place, bends: { x: number; y: number }[]): string {
  let at = { x: from.x + from.width / 2, y: from.y };
  let path = `M${at.x},${at.y}`;
  for (const next of [
    ...(bends.length > 1 ? bends : []),
    { x: to.x - to.width / 2 - 2, y: to.y },
  ]) {
    const middle = (at.x + next.x) / 2;
    path += `C${middle},${at.y} ${middle},${next.y} ${next.x},${next.y}`;
    at = next;
  }
  return path;
}

/** Round underneath everything. */
function backward(from: Place, to: Place, floor: number): string {
  const [out, into] = [from.x + 14, to.x - 14];
  const [start, end] = [from.y + from.height / 2, to.y + to.height / 2 + 2];
  return `M${out},${start}V${floor - 6}q0,6 -6,6H${into + 6}q-6,0 -6,-6V${end}`;
}

/** An imported run records no topology. This is who spoke after whom. */
export function turnsIn({ rows }: Timeline): Graph {
  const boxes = new Map<string, Required<Pick<Box, "visits">> & Box>();
  const arrows = new Map<string, Arrow>();
  let last: string | undefined;
  for (const { head, calls } of rows.filter((row) => row.head.index !== undefined)) {
    const speaker = speakerOf(head);
    for (const id of calls.length && head.kind === "model" ? [speaker, "Tools"] : [speaker]) {
      if (!boxes.has(id) && boxes.size === MOST_SPEAKERS) continue;
      const box = boxes.get(id) ?? { id, label: id, state: "done", visits: 0 };
      boxes.set(id, { ...box, visits: box.visits + 1 });
      if (last !== undefined && last !== id) {
        const order = [...boxes.keys()];
        const back = order.indexOf(id) < order.indexOf(last);
        arrows.set(JSON.stringify([last, id]), { from: last, to: id, taken: 1, back });
      }
      last = id;
    }
  }
  return { boxes: [...boxes.values()], arrows: [...arrows.values()] };
}
