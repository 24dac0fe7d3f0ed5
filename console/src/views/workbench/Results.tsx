import { Download, SearchX } from "lucide-preact";
import { download } from "~/lib/download";
import { counted, duration } from "~/lib/format";
import { useAction } from "~/lib/load";
import { param, setParams } from "~/lib/router";
import { Button, Card, Empty, Segmented, toastError } from "~/ui";
import { CodeEditor } from "~/ui/CodeEditor";
import { answerTo, GRAPH_FORMATS, type Question, type Result, TABLE_FORMATS } from "./protocol";
import { ResultChart } from "./ResultChart";
import { ResultTable } from "./ResultTable";

export interface Outcome {
  question: Question;
  result: Result;
  seconds: number;
}

const SHOWS = [
  { value: "table", label: "Table" },
  { value: "chart", label: "Chart" },
];

export function Results({ question, result, seconds }: Outcome) {
  const show = param("show") === "chart" ? "chart" : "table";
  const count = result.kind === "rows" ? `${counted(result.rows.length, "row")} in ` : "";
  const actions = (
    <>
      {result.kind === "rows" && (
        <Segmented
          label="Show as"
          options={SHOWS}
          value={show}
          onValue={(value) => setParams({ show: value })}
        />
      )}
      <fieldset class="workbench-downloads muted" aria-label="Download">
        <Download size={14} />
        {(result.kind === "graph" ? GRAPH_FORMATS : TABLE_FORMATS).map((format) => (
          <Saving key={format.name} question={question} {...format} />
        ))}
      </fieldset>
    </>
  );
  return (
    <Card
      flush
      class="workbench-results"
      title="Results"
      subtitle={<span role="status">{count + duration(seconds)}</span>}
      actions={actions}
    >
      <Shown result={result} asChart={show === "chart"} />
    </Card>
  );
}

function Shown({ result, asChart }: { result: Result; asChart: boolean }) {
  if (result.kind === "boolean")
    return <b class="state workbench-boolean">{result.holds ? "Yes" : "No"}</b>;
  if (result.kind === "graph" ? !result.turtle.trim() : !result.rows.length)
    return (
      <Empty icon={SearchX} title="Nothing matches">
        Take out a pattern or a filter, or check a term's spelling: Ctrl+Space lists the terms.
      </Empty>
    );
  if (result.kind === "graph")
    return <CodeEditor label="Triples" language="turtle" value={result.turtle} />;
  return asChart ? <ResultChart result={result} /> : <ResultTable result={result} />;
}

function Saving(props: { question: Question } & (typeof TABLE_FORMATS)[number]) {
  const { question, name, extension, type } = props;
  const saving = useAction(async () => {
    download(`results.${extension}`, await (await answerTo(question, type)).blob());
  }, toastError);
  return (
    <Button
      small
      variant="ghost"
      label={`Download ${name}`}
      busy={saving.busy}
      onClick={saving.run}
    >
      {name}
    </Button>
  );
}
