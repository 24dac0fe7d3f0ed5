/** A node with its links, those that are alike gathered into groups. */
import { get } from "~/api/client";

export interface Link {
  direction: "out" | "in";
  property: string;
  node: string;
  type: string | null;
  label: string;
  alike: number;
}

export interface Group extends Omit<Link, "node" | "label"> {
  key: string;
  /** At most `FIRST_FEW` of them. */
  first: Link[];
}

export interface Node {
  "@id": string;
  "@type": string[];
  "@context": Record<string, string | { "@id": string; "@type"?: string }>;
  [property: string]: unknown;
}

export interface Opened {
  node: Node;
  groups: Group[];
}

export const FIRST_FEW = 6;

export const pathOf = (reference: string) => `/nodes/${encodeURIComponent(reference)}`;
export const bare = (term?: string | null) => term?.replace(/^\w+:/, "") ?? "Missing node";
export const isFolded = (group: Group) => group.alike > 2;

export async function open(reference: string): Promise<Opened> {
  const node = await get<Node>(pathOf(reference));
  const links = await get<Link[]>(`${pathOf(node["@id"])}/links`, { each: FIRST_FEW, limit: 1000 });
  const groups = new Map<string, Group>();
  for (const link of links) {
    const key = keyOf(link);
    const group = groups.get(key) ?? { ...link, key, first: [] };
    groups.set(key, group);
    group.first.push(link);
  }
  // PROV-O's links between a task and its own nodes only repeat `wx:task`.
  const repeats = (group: Group) =>
    group.property.startsWith("prov:") &&
    (group.direction === "in"
      ? groups.has(keyOf({ ...group, property: "wx:task" }))
      : group.first.every((link) => link.node === node.task));
  return { node, groups: [...groups.values()].filter((group) => !repeats(group)) };
}

const keyOf = ({ direction, property, type }: Omit<Link, "node" | "label">) =>
  [direction, bare(property), bare(type)].join(".");
