import cytoscape, { type Core, type LayoutOptions, type StylesheetJson } from "cytoscape";
import dagre from "cytoscape-dagre";
import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { colour, fontFamily, isDark } from "~/lib/theme";
import { Button } from "./Button";

cytoscape.use(dagre);
// Cytoscape adds a <style> unless it finds this id, and the content security policy forbids one.
document.head.append(
  Object.assign(document.createElement("meta"), { id: "__________cytoscape_stylesheet" }),
);

export interface GraphNode {
  id: string;
  label: string;
  /** A colour's token, such as "good" or "series-2". */
  colour?: string;
  shape?: cytoscape.Css.NodeShape;
}

export interface GraphEdge {
  source: string;
  target: string;
  label?: string;
}

interface Props {
  label: string;
  nodes: readonly GraphNode[];
  edges: readonly GraphEdge[];
  selected?: string | null;
  onSelect?: (id: string) => void;
  /** Run when nodes or edges come or go. By default dagre's, from left to right. */
  layout?: LayoutOptions;
}

const READABLE_ZOOM = 0.72;
/** On a phone, a node's neighbours would be out of sight at that. */
const NARROW = { width: 480, zoom: 0.55 };
const TOOLS_HEIGHT = 56;
const LAYERS = {
  name: "dagre",
  rankDir: "LR",
  nodeSep: 8,
  rankSep: 60,
  nodeDimensionsIncludeLabels: true,
} as LayoutOptions;

/** A graph to pan and zoom. The keyboard reaches its nodes through a list that shows on focus. */
export function Graph({ label, nodes, edges, selected, onSelect, layout = LAYERS }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const core = useRef<Core | null>(null);
  const select = useRef(onSelect);
  select.current = onSelect;
  const dark = isDark.value;
  useEffect(() => {
    const made = cytoscape({
      container: container.current,
      minZoom: 0.1,
      maxZoom: 3,
      autounselectify: true,
    });
    made.on("tap", "node", (event) => select.current?.(event.target.id()));
    made.on("resize", () => frame(made));
    core.current = made;
    return () => made.destroy();
  }, []);
  useEffect(() => void core.current?.style(styles(dark)), [dark]);
  useEffect(() => {
    const graph = core.current;
    if (!graph) return;
    const isChanged = update(graph, nodes, edges);
    graph.nodes().forEach((node) => void node.toggleClass("chosen", node.id() === selected));
    if (isChanged) graph.layout(layout).run();
    if (isChanged || !isInSight(graph, graph.$(".chosen"))) frame(graph);
  }, [nodes, edges, selected, layout]);
  const zoom = (by: number) => {
    const graph = core.current;
    graph?.zoom({
      level: graph.zoom() * by,
      renderedPosition: { x: graph.width() / 2, y: graph.height() / 2 },
    });
  };
  return (
    <div class="graph">
      <div ref={container} class="graph-canvas" role="img" aria-label={label} />
      <ul class="graph-nodes" aria-label={`Nodes of ${label}`}>
        {nodes.map(({ id, label }) => (
          <li key={id}>
            <Button small pressed={id === selected} onClick={() => onSelect?.(id)}>
              {label}
            </Button>
          </li>
        ))}
      </ul>
      <div class="graph-tools row">
        <Button icon={ZoomOut} label="Zoom out" onClick={() => zoom(0.8)} />
        <Button icon={ZoomIn} label="Zoom in" onClick={() => zoom(1.25)} />
        <Button
          icon={Maximize}
          label="Fit to view"
          onClick={() => core.current && fit(core.current)}
        />
      </div>
    </div>
  );
}

function fit(graph: Core): void {
  graph.fit(undefined, 32);
  if (graph.zoom() > 1.1) graph.zoom(1.1).center();
}

/** All of it if that can be read, and otherwise the chosen node with what is around it. */
function frame(graph: Core): void {
  fit(graph);
  const chosen = graph.$(".chosen");
  const least = graph.width() < NARROW.width ? NARROW.zoom : READABLE_ZOOM;
  if (chosen.empty() || graph.zoom() >= least) return;
  graph.zoom(least).center(chosen.closedNeighborhood().nodes());
  if (!isInSight(graph, chosen, TOOLS_HEIGHT)) graph.center(chosen);
}

function isInSight(graph: Core, nodes: cytoscape.Collection, below = 0): boolean {
  const [box, view] = [nodes.boundingBox(), graph.extent()];
  return (
    nodes.empty() ||
    (box.x1 >= view.x1 && box.x2 <= view.x2 && box.y1 >= view.y1 && box.y2 + below <= view.y2)
  );
}

/** Returns whether anything came or went. */
function update(graph: Core, nodes: Props["nodes"], edges: Props["edges"]): boolean {
  const wanted = new Map<string, object>(nodes.map((node) => [node.id, node]));
  for (const edge of edges.filter(
    ({ source, target }) => wanted.has(source) && wanted.has(target),
  )) {
    wanted.set(JSON.stringify([edge.source, edge.label, edge.target]), { label: "", ...edge });
  }
  const gone = graph
    .elements()
    .filter((element) => !wanted.has(element.id()))
    .remove();
  const kept = graph.elements().length;
  graph.batch(() => {
    for (const [id, data] of wanted) {
      const known = graph.getElementById(id);
      if (known.empty()) graph.add({ data: { ...data, id } });
      else known.data(data);
    }
  });
  return gone.nonempty() || kept < wanted.size;
}

function styles(dark: boolean): StylesheetJson {
  const known: Record<string, string> = {};
  const paint = (token: string) => {
    known[token] ??= colour(token);
    return known[token];
  };
  const text = {
    label: "data(label)",
    "font-family": fontFamily(),
    "text-background-color": paint("surface"),
    "text-background-opacity": 0.9,
    "text-background-padding": "2px",
  };
  return [
    {
      selector: "node",
      style: {
        ...text,
        width: 20,
        height: 20,
        shape: (node) => node.data("shape") ?? "ellipse",
        "background-color": (node) => paint(node.data("colour") ?? "series-6"),
        color: paint("text"),
        "font-size": 11,
        "text-valign": "bottom",
        "text-margin-y": 6,
        "text-wrap": "ellipsis",
        "text-max-width": "150px",
      },
    },
    {
      selector: "node.chosen",
      style: {
        "underlay-color": paint("accent"),
        "underlay-opacity": dark ? 0.4 : 0.25,
        "underlay-padding": 6,
        "font-weight": 600,
      },
    },
    {
      selector: "edge",
      style: {
        ...text,
        width: 1,
        color: paint("muted"),
        "font-size": 9,
        "curve-style": "bezier",
        "line-color": paint("line-strong"),
        "target-arrow-color": paint("line-strong"),
        "target-arrow-shape": "triangle",
        "arrow-scale": 0.8,
      },
    },
  ];
}
