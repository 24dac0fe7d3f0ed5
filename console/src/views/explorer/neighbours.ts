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
  const all = [...groups.values()];
  return { node, groups: all.filter((group) => !all.some((other) => repeats(group, other))) };
}

/** PROV-O's links often say again what ours do, and a task's own nodes all link back to it. */
function repeats(group: Group, other: Group): boolean {
  if (other === group || other.type !== group.type || other.property.startsWith("prov:"))
    return false;
  const isProv = group.property.startsWith("prov:");
  if (isProv && group.direction === "in" && other.property === "wx:task") return true;
  const isBack = group.property === "wx:task" && group.direction === "in";
  const isShared = (link: Link) => other.first.some(({ node }) => node === link.node);
  return (isProv || isBack) && group.alike <= other.alike && group.first.every(isShared);
}

const keyOf = ({ direction, property, type }: Omit<Link, "node" | "label">) =>
  [direction, bare(property), bare(type)].join(".");
