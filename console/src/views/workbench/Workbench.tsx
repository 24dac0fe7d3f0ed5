/** The address holds the query that was run. What has been typed since is a draft. */
import "./workbench.css";
import { Play, Square, SquareTerminal } from "lucide-preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { get } from "~/api/client";
import { useLoad } from "~/lib/load";
import { param, setParams } from "~/lib/router";
import { recall, remember } from "~/lib/storage";
import { Button, Card, Empty, Form, Loaded, Loading, Notice, Page, Select, TextField } from "~/ui";
import { completing } from "./completion";
import { Editor } from "./Editor";
import { ask, type Question } from "./protocol";
import { type Outcome, Results } from "./Results";
import { Saved, type SavedQuery } from "./Saved";
import { loadVocabulary } from "./vocabulary";

const FIRST_DRAFT = `SELECT ?task ?status ?goal ?at WHERE {
  ?task a wx:Task ; wx:status ?status ; wx:goal ?goal ; wx:createdAt ?at .
} ORDER BY DESC(?at) LIMIT 100
`;

export default function Workbench() {
  const saved = useLoad((signal) => get<SavedQuery[]>("/queries", {}, signal), []);
  return (
    <Page fill title="SPARQL" subtitle="Ask anything of the history. Queries only read.">
      <Loaded resource={saved}>{(queries) => <Bench queries={queries} />}</Loaded>
    </Page>
  );
}

function Bench({ queries }: { queries: SavedQuery[] }) {
  const named = param("saved");
  const query = param("query") ?? queries.find(({ name }) => name === named)?.sparql ?? named;
  const [task, where, is] = [param("task") ?? "", param("where") ?? "", param("is") ?? ""];
  const fromAddress = useMemo(
    () => ({ query: query ?? recall("sparql") ?? FIRST_DRAFT, task, where, is }),
    [query, task, where, is],
  );
  const [draft, setDraft] = useState(fromAddress);
  useLayoutEffect(() => setDraft(fromAddress), [fromAddress]);
  const change = (changes: Partial<typeof draft>) => setDraft((old) => ({ ...old, ...changes }));
  const current = queries.find(({ sparql }) => sparql === draft.query);
  const bound = current?.variables.find((name) => name === draft.where) ?? current?.variables[0];

  const [runs, setRuns] = useState(0);
  const [cancelled, setCancelled] = useState<object>();
  const question = useMemo(
    () => (query === null ? null : { query, task, ...(where && is ? { [`$${where}`]: is } : {}) }),
    [query, task, where, is],
  );
  const wanted = question === cancelled ? null : question;
  const answer = useLoad((signal) => timed(wanted, signal), [wanted, runs]);
  const isRunning = wanted !== null && answer.loading;
  function run() {
    const binding = bound && draft.is ? { where: bound, is: draft.is } : { where: null, is: null };
    const text = { saved: current?.name, query: current ? null : draft.query || " " };
    setParams({ ...text, task: draft.task.trim(), ...binding });
    setCancelled(undefined);
    setRuns(runs + 1);
  }

  const vocabulary = useLoad(loadVocabulary, []).data;
  const complete = useMemo(() => {
    const examples = queries.map(({ sparql }) => sparql);
    return completing(vocabulary ?? new Map(), examples);
  }, [vocabulary, queries]);
  return (
    <div class="workbench">
      <Saved queries={queries} current={current} />
      <div class="workbench-main">
        <Card flush class="workbench-query">
          <Editor
            value={draft.query}
            onValue={(text) => {
              remember("sparql", text);
              change({ query: text });
            }}
            onRun={run}
            complete={complete}
            fault={draft.query === query ? answer.error?.message : undefined}
          />
          <Form onSubmit={run}>
            <div class="workbench-fields">
              <Button type="submit" variant="primary" icon={Play} title="Ctrl+Enter">
                Run
              </Button>
              {isRunning && (
                <Button icon={Square} onClick={() => setCancelled(wanted)}>
                  Cancel
                </Button>
              )}
              <span class="grow" />
              <TextField
                label="Task"
                placeholder="All, or an id"
                value={draft.task}
                onValue={(value) => change({ task: value })}
              />
              {current && bound && (
                <>
                  <Select
                    label="Where"
                    value={bound}
                    options={current.variables.map((name) => ({ value: name, label: `?${name}` }))}
                    onValue={(value) => change({ where: value })}
                  />
                  <TextField
                    label="is"
                    placeholder="Any, or a text"
                    value={draft.is}
                    onValue={(value) => change({ is: value })}
                  />
                </>
              )}
            </div>
          </Form>
        </Card>
        {answer.error && <Notice tone="bad">{answer.error.message}</Notice>}
        {answer.data ? (
          <Results {...answer.data} />
        ) : (
          !answer.error && (
            <Card flush class="workbench-results">
              {isRunning ? (
                <Loading label="Running" />
              ) : (
                <NotRun wasCancelled={question !== null} />
              )}
            </Card>
          )
        )}
      </div>
    </div>
  );
}

async function timed(question: Question | null, signal: AbortSignal): Promise<Outcome | null> {
  const began = performance.now();
  const result = question && (await ask(question, signal));
  return result && { question, result, seconds: (performance.now() - began) / 1000 };
}

function NotRun({ wasCancelled }: { wasCancelled: boolean }) {
  return wasCancelled ? (
    <Empty icon={Square} title="The query was cancelled">
      Narrow it, or add a <code>LIMIT</code>, and run it again.
    </Empty>
  ) : (
    <Empty icon={SquareTerminal} title="Run a query">
      Press <code>Ctrl+Enter</code>, or pick a saved query. Type <code>wx:</code> to see the terms
      and what each means.
    </Empty>
  );
}
