/** The address holds the chosen `node`, those that were `open`ed before it, and its open `group`. */
import "./explorer.css";
import { Focus, ListChecks, SquareTerminal } from "lucide-preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useLoad } from "~/lib/load";
import { go, href, nodeHref, param, taskHref } from "~/lib/router";
import { Button, Card, CopyButton, Failure, Form, Loading, Page, TextField } from "~/ui";
import { Graph } from "~/ui/Graph";
import { loadVocabulary } from "../workbench/vocabulary";
import { drawing, groupId } from "./drawing";
import { Dot, Links } from "./Links";
import { bare, type Opened, open } from "./neighbours";
import { Properties } from "./Properties";
import { Start } from "./Start";

const MOST_OPEN = 12;
const REFERENCE = /^(<?urn:woodox:\S+|wx:\S+|last)$/;

export default function Explorer() {
  const [node, words] = [param("node"), param("q") ?? ""];
  const [typed, setTyped] = useState(words);
  const find = (given: string) =>
    go(REFERENCE.test(given) ? nodeHref(given) : href("/graph", { q: given }));
  const search = (
    <Form onSubmit={() => find(typed.trim())}>
      <div class="explorer-find">
        <TextField
          hideLabel
          type="search"
          label="Find a task or a node"
          placeholder="Words, a task's id, or any IRI"
          value={typed}
          onValue={setTyped}
        />
        <Button type="submit">Find</Button>
      </div>
    </Form>
  );
  return (
    <Page
      fill={node !== null}
      title="Graph"
      subtitle="All that was recorded. Click a node to expand it."
      actions={search}
    >
      {node === null ? <Start words={words} /> : <Exploring reference={node} />}
    </Page>
  );
}

function Exploring({ reference }: { reference: string }) {
  const before = param("open") ?? "";
  const known = useRef(new Map<string, Opened>()).current;
  // The chosen node is read afresh. One of the others that is gone is left out.
  const resource = useLoad(
    async () => {
      const recalled = (iri: string) => known.get(iri) ?? open(iri).catch(() => undefined);
      const earlier = before.split(" ").filter(Boolean).slice(-MOST_OPEN).map(recalled);
      const [chosen, ...others] = await Promise.all([open(reference), ...earlier]);
      const all = [...others.filter((each) => each !== undefined), chosen];
      const byIri = new Map(all.map((each) => [each.node["@id"], each]));
      for (const [iri, each] of byIri) known.set(iri, each);
      return { chosen, opened: [...byIri.values()] };
    },
    [reference, before],
    { keep: true },
  );
  if (resource.error) return <Failure error={resource.error} retry={resource.reload} />;
  return resource.data ? <Explored {...resource.data} /> : <Loading />;
}

function Explored({ chosen, opened }: { chosen: Opened; opened: Opened[] }) {
  const iri = chosen.node["@id"];
  const group = param("group");
  const unfolded = group && groupId(iri, group);
  const drawn = useMemo(() => drawing(opened, unfolded), [opened, unfolded]);
  function hrefOf(id: string) {
    const [node, group] = id.split(" ");
    const kept = opened.map((each) => each.node["@id"]).slice(-MOST_OPEN);
    return href("/graph", { node, group, open: kept.join(" ") });
  }
  return (
    <div class="explorer">
      <Card flush class="explorer-canvas">
        <Graph label="the graph" {...drawn} selected={iri} onSelect={(id) => go(hrefOf(id))} />
      </Card>
      <Panel opened={chosen} isAlone={opened.length === 1} hrefOf={hrefOf} />
    </div>
  );
}

function Panel(props: { opened: Opened; isAlone: boolean; hrefOf: (iri: string) => string }) {
  const { node } = props.opened;
  const [iri, type = ""] = [node["@id"], node["@type"][0]];
  const task = type === "wx:Task" ? iri : String(node.task);
  const meaning = useLoad(loadVocabulary, []).data?.get(type);
  const heading = useRef<HTMLHeadingElement>(null);
  const shown = useRef(iri);
  useEffect(() => {
    // The link that was followed is gone, and would take the focus with it.
    if (shown.current !== iri) heading.current?.focus({ preventScroll: true });
    shown.current = iri;
  }, [iri]);
  const query = `SELECT ?property ?value WHERE {\n  <${iri}> ?property ?value\n}\n`;
  return (
    <section class="card explorer-panel" aria-label="Node">
      <div class="card-head">
        <Dot type={type} />
        <h2 ref={heading} tabIndex={-1}>
          {bare(type)}
        </h2>
        <div class="row">
          {task.startsWith("urn:woodox:task:") && (
            <Button small icon={ListChecks} href={taskHref(task)}>
              Open task
            </Button>
          )}
          <Button small icon={SquareTerminal} label="Query it" href={href("/sparql", { query })} />
          {!props.isAlone && (
            <Button small icon={Focus} label="Show only this node" href={nodeHref(iri)} />
          )}
        </div>
      </div>
      <div key={iri} class="scroller stack" tabIndex={0}>
        <div>
          {meaning && <p class="muted">{meaning}</p>}
          <p class="explorer-iri muted">
            <span class="mono truncate">{iri}</span>
            <CopyButton text={iri} label="Copy the IRI" />
          </p>
        </div>
        <Properties node={node} />
        <Links {...props} />
      </div>
    </section>
  );
}
