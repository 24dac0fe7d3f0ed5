import { Decoration, EditorView } from "@codemirror/view";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Prose, TextField } from "~/ui";
import { CodeEditor } from "~/ui/CodeEditor";
import { complete, ruleLanguage, spanOf } from "./language";
import type { Fault } from "./trial";
import type { Part, Rule } from "./types";

const WRONG = Decoration.mark({ class: "wrong" });
const UNDERLINE = EditorView.theme({
  ".wrong": { textDecoration: "underline wavy var(--bad)", textUnderlineOffset: "3px" },
});

const marking = (message: string) => [
  UNDERLINE,
  EditorView.decorations.compute(["doc"], ({ doc }) => {
    const span = spanOf(`${doc}`, message);
    return Decoration.set(span ? WRONG.range(...span) : []);
  }),
];

export function RuleForm(props: { rule: Rule; fault?: Fault; onRule: (rule: Rule) => void }) {
  const { rule, fault, onRule } = props;
  const field = (part: Part) => ({
    value: `${rule[part]}`,
    onValue: (value: string) => onRule({ ...rule, [part]: value }),
    error: fault?.part === part ? fault.message : undefined,
  });
  const { error = "", ...line } = field("line");
  const marks = useMemo(() => marking(error), [error]);
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const editor = form.current?.querySelector(".editor")?.shadowRoot;
    editor?.querySelector<HTMLElement>(".cm-content")?.focus();
  }, []);
  return (
    <div class="stack rules-form" ref={form}>
      <div class="field">
        <CodeEditor
          label="Rule"
          language={ruleLanguage}
          complete={complete}
          extensions={marks}
          height={80}
          {...line}
        />
        {error ? (
          <small class="tone-bad toned" role="alert">
            <Prose text={error} />
          </small>
        ) : (
          <small class="muted">
            <Prose text="`IF field operator value AND … THEN action`. Ctrl+Space lists the words that fit." />
          </small>
        )}
      </div>
      <TextField
        label="Reason"
        hint="What the model is told when the rule fires"
        {...field("reason")}
      />
      <div class="columns">
        <TextField label="Id" {...field("id")} />
        <TextField label="Priority" hint="Higher outranks lower" {...field("priority")} />
        <TextField label="Scope" hint="all, task, verify or session:NAME" {...field("scope")} />
      </div>
    </div>
  );
}
