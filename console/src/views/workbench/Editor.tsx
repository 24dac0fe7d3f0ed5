import type { CompletionSource } from "@codemirror/autocomplete";
import { Decoration, EditorView } from "@codemirror/view";
import { useMemo } from "preact/hooks";
import { CodeEditor } from "~/ui/CodeEditor";

interface Props {
  value: string;
  onValue: (value: string) => void;
  onRun: () => void;
  complete?: CompletionSource;
  /** What the server said of this very text. A line and a column in it are marked. */
  fault?: string;
}

const LOOK = EditorView.theme({
  ".fault-line": { background: "color-mix(in srgb, var(--bad) 8%, transparent)" },
  ".fault": { textDecoration: "underline wavy var(--bad)", textUnderlineOffset: "3px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { maxWidth: "min(640px, 90vw)", maxHeight: "14em" },
  ".cm-completionDetail": { marginLeft: "1.2em" },
});

const marking = (row: number, column: number) =>
  EditorView.decorations.compute(["doc"], ({ doc }) => {
    const line = doc.line(Math.min(row, doc.lines));
    // The server counts whole characters, and CodeMirror counts UTF-16.
    const before = [...line.text].slice(0, column - 1).join("").length;
    const word = line.text.slice(before).match(/^\s*\S+/) ?? line.text.match(/\S+\s*$/);
    const marks = [Decoration.line({ class: "fault-line" }).range(line.from)];
    if (word) {
      const from = line.from + (word.index || before);
      const start = Math.min(from, line.to - word[0].length);
      marks.push(Decoration.mark({ class: "fault" }).range(start, start + word[0].length));
    }
    return Decoration.set(marks, true);
  });

export function Editor({ fault, ...props }: Props) {
  const extensions = useMemo(() => {
    const [, row, column] = fault?.match(/error at (\d+):(\d+)/) ?? [];
    return row ? [LOOK, marking(Number(row), Number(column))] : LOOK;
  }, [fault]);
  return <CodeEditor label="Query" language="sparql" extensions={extensions} {...props} />;
}
