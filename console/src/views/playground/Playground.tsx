import { FlaskConical } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { get, Problem, request } from "~/api/client";
import { idOf } from "~/lib/format";
import { useAction, useLoad } from "~/lib/load";
import { param, setParams } from "~/lib/router";
import { stored } from "~/lib/stored";
import { Button, Card, Empty, Loaded, Notice, Page } from "~/ui";
import { Ask, type Mode } from "./Ask";
import { EXAMPLES, type Example } from "./examples";
import { CheckedResult, GuardedResult } from "./Result";
import { Session } from "./Session";
import { asText, newSession, saveState } from "./state";
import type { Asked, Checked, Guarded } from "./types";
import { NoModel, Waiting } from "./Waiting";
import "./playground.css";

const asked = stored<Asked>("playground.asked", { prompt: "", evidence: "", answer: "" });

export default function Playground() {
  const [session, answer] = [param("session") ?? "", param("answer")];
  const mode: Mode = param("mode") === "check" ? "check" : "ask";
  const [turn, setTurn] = useState(0);
  const [stateEdit, setStateEdit] = useState<string | null>(null);
  const [own, setOwn] = useState<Checked>();
  const [failure, setFailure] = useState<Error>();
  const stop = useRef(new AbortController());
  const results = useRef<HTMLDivElement>(null);
  useEffect(() => () => stop.current.abort(), []);
  useEffect(() => setFailure(undefined), [answer, mode]);

  /** The session is named before the model is asked, so that a slow answer can be found again. */
  async function prepare(): Promise<string> {
    const id = session.trim() ? session : newSession();
    setParams({ session: id }, { replace: true });
    if (stateEdit !== null) await saveState(id, stateEdit);
    setStateEdit(null);
    setTurn((now) => now + 1);
    return id;
  }
  const run = useAction(
    async () => {
      stop.current = new AbortController();
      const { signal } = stop.current;
      const { prompt, evidence, answer: text } = asked.value;
      setFailure(undefined);
      results.current?.scrollIntoView({ block: "nearest" });
      const given = { evidence, session_id: await prepare() };
      const post = (path: string, json: object) => request(path, { method: "POST", json, signal });
      if (mode === "ask") {
        const got: Guarded = await (await post("/run", { input: prompt, ...given })).json();
        setParams({ answer: got.answer });
      } else {
        const got = await post("/verify", { text, question: prompt, ...given });
        const iri = got.headers.get("Content-Location")?.replace("/nodes/", "") ?? "";
        setOwn({ iri, text, verdict: await got.json() });
        setParams({ answer: null });
      }
      setTurn((now) => now + 1);
    },
    (error) => stop.current.signal.aborted || setFailure(error),
  );
  function begin(id: string, options = { replace: true }) {
    stop.current.abort();
    setOwn(undefined);
    setFailure(undefined);
    setParams({ session: id, answer: null }, options);
  }
  function take({ name: _, state, ...rest }: Example) {
    begin("", { replace: false });
    asked.value = rest;
    setStateEdit(state ? asText(state) : null);
  }

  function outcome() {
    if (run.busy)
      return (
        <Card>
          <Waiting onStop={() => stop.current.abort()} />
        </Card>
      );
    if (failure instanceof Problem && failure.status === 502)
      return (
        <Card>
          <NoModel error={failure} onCheck={() => setParams({ mode: "check" })} />
        </Card>
      );
    if (failure) return <Notice tone="bad">{failure.message}</Notice>;
    if (answer) return <Recalled key={answer} answer={answer} />;
    if (own) return <CheckedResult {...own} />;
    return (
      <Card>
        <Empty title="Run a prompt to see its verdict" icon={FlaskConical}>
          The answer is checked for facts, reasoning and state. A faulty one is rewritten up to
          three times, and then withheld. Start from an example above, or write your own.
        </Empty>
      </Card>
    );
  }
  return (
    <Page
      title="Playground"
      subtitle="See what the guard does to an answer before a user would get it."
    >
      <div class="row">
        <small class="muted">Examples</small>
        {EXAMPLES.map((example) => (
          <Button key={example.name} small onClick={() => take(example)}>
            {example.name}
          </Button>
        ))}
      </div>
      <div class="play-split">
        <Ask
          mode={mode}
          onMode={(next) => setParams({ mode: next })}
          asked={asked.value}
          onAsked={(next) => {
            asked.value = next;
          }}
          busy={run.busy}
          onRun={run.run}
        />
        <div class="stack play-results" ref={results}>
          {outcome()}
        </div>
        <Session
          id={session}
          onId={begin}
          edit={stateEdit}
          onEdit={setStateEdit}
          onSave={prepare}
          turn={turn}
        />
      </div>
    </Page>
  );
}

function Recalled({ answer }: { answer: string }) {
  const path = `/answers/${encodeURIComponent(idOf(answer))}`;
  const found = useLoad((signal) => get<Guarded>(path, {}, signal), [path]);
  return <Loaded resource={found}>{(guarded) => <GuardedResult {...guarded} />}</Loaded>;
}
