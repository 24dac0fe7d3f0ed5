/** What the canvas shows of the opened nodes. Many links that are alike are drawn as one node. */
import { number } from "~/lib/format";
import type { GraphEdge, GraphNode } from "~/ui/Graph";
import { bare, isFolded, type Link, type Opened } from "./neighbours";

const FAMILIES: [RegExp, Pick<GraphNode, "colour" | "shape">][] = [
  [/^Task$/, { colour: "series-1", shape: "round-rectangle" }],
  [/^(ModelCall|Message|Answer)$/, { colour: "series-2" }],
  [/^(ToolCall|ToolResult|FileVersion|Refusal)$/, { colour: "series-3" }],
  [/^(Claim|Verdict|Evidence|Criterion|GateReport)$/, { colour: "series-4", shape: "diamond" }],
  [/^(Frame|Plan|Step|Stage)$/, { colour: "series-5" }],
];

export const lookOf = (type?: string | null) =>
  FAMILIES.find(([names]) => names.test(bare(type)))?.[1] ?? { colour: "series-6" };

/** A group's id on the canvas. No IRI holds a space. */
export const groupId = (iri: string, key: string) => `${iri} ${key}`;

export function drawing(opened: Opened[], unfolded: string | null) {
  const nodes = new Map<string, GraphNode>();
  const edges = new Map<string, GraphEdge>();
  const draw = (id: string, type: string | null | undefined, label: unknown) =>
    nodes.set(id, { id, label: label ? `${bare(type)}: ${label}` : bare(type), ...lookOf(type) });
  const join = (iri: string, other: string, link: Pick<Link, "direction" | "property">) => {
    const [source, target] = link.direction === "out" ? [iri, other] : [other, iri];
    const pair = [iri, other].sort().join();
    // Nearly every node has a `wx:task`, so that goes without saying.
    const label = link.property === "wx:task" ? "" : bare(link.property);
    if (!edges.get(pair)?.label) edges.set(pair, { source, target, label });
  };
  for (const { node } of opened) {
    const label = String(node.goal ?? node.tool ?? node.text ?? "").slice(0, 100);
    draw(node["@id"], node["@type"][0], label);
  }
  for (const { node, groups } of opened) {
    const iri = node["@id"];
    for (const group of groups) {
      const id = groupId(iri, group.key);
      const isWhole = !isFolded(group) || id === unfolded;
      const shown = group.first.filter((link) => isWhole || nodes.has(link.node));
      for (const link of shown) {
        draw(link.node, link.type, link.label);
        join(iri, link.node, link);
      }
      const rest = group.alike - shown.length;
      if (!rest) continue;
      const label = `${number(rest)} ${shown.length ? "more" : "×"} ${bare(group.type)}`;
      nodes.set(id, { id, label, colour: lookOf(group.type).colour, shape: "round-hexagon" });
      join(iri, id, group);
    }
  }
  return { nodes: [...nodes.values()], edges: [...edges.values()] };
}
