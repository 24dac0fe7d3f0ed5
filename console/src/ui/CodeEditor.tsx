import { autocompletion, type CompletionSource, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, StreamLanguage } from "@codemirror/language";
import { sparql } from "@codemirror/legacy-modes/mode/sparql";
import { turtle } from "@codemirror/legacy-modes/mode/turtle";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { editorLook } from "./editorLook";
import { typingOver } from "./typingOver";

const LANGUAGES = {
  json: json(),
  sparql: StreamLanguage.define(sparql),
  turtle: StreamLanguage.define(turtle),
  yaml: StreamLanguage.define(yaml),
};

interface Props {
  label: string;
  language: keyof typeof LANGUAGES | Extension;
  value: string;
  /** Without it, the text cannot be changed. */
  onValue?: (value: string) => void;
  /** On Ctrl+Enter or Cmd+Enter. */
  onRun?: () => void;
  complete?: CompletionSource;
  placeholder?: string;
  height?: number;
  /** More of CodeMirror, such as a linter. Keep it the same object between renders. */
  extensions?: Extension;
}

/** CodeMirror. Tab leaves it, as it does any field. */
export function CodeEditor(props: Props) {
  const { label, language, value, extensions, height = 240, placeholder: hint = "" } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const [settings] = useState(() => new Compartment());
  const latest = useRef(props);
  latest.current = props;
  const isReadOnly = !props.onValue;
  useLayoutEffect(() => {
    // In a shadow root its styles are constructed sheets, which the content security policy allows.
    const root = host.current?.attachShadow({ mode: "open" });
    const run = () => {
      latest.current.onRun?.();
      return Boolean(latest.current.onRun);
    };
    const made = new EditorView({
      root,
      parent: root,
      doc: latest.current.value,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run }, ...defaultKeymap, ...historyKeymap]),
        [history(), lineNumbers(), bracketMatching(), closeBrackets(), typingOver, editorLook],
        autocompletion({ icons: false, override: [(at) => latest.current.complete?.(at) ?? null] }),
        EditorView.lineWrapping,
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged && `${state.doc}` !== latest.current.value)
            latest.current.onValue?.(`${state.doc}`);
        }),
        settings.of([]),
      ],
    });
    view.current = made;
    return () => made.destroy();
  }, [settings]);
  useLayoutEffect(() => {
    const named = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
    const all = [
      typeof language === "string" ? LANGUAGES[language] : language,
      named,
      placeholder(hint),
      EditorState.readOnly.of(isReadOnly),
      extensions ?? [],
    ];
    view.current?.dispatch({ effects: settings.reconfigure(all) });
  }, [settings, label, language, hint, isReadOnly, extensions]);
  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && `${doc}` !== value)
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: value } });
  }, [value]);
  return <div ref={host} class="editor" style={{ height: `${height}px` }} />;
}
