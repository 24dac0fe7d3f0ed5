import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export const editorLook = [
  EditorView.theme({
    "&": { height: "100%", fontSize: "12.5px" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
    ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
    ".cm-gutters": { background: "none", color: "var(--muted)", border: "0", padding: "0 4px" },
    ".cm-placeholder": { color: "var(--muted)" },
    ".cm-tooltip": {
      background: "var(--surface)",
      border: "1px solid var(--line-strong)",
      borderRadius: "var(--radius)",
      boxShadow: "var(--shadow-l)",
      overflow: "hidden",
    },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 8px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": {
      background: "var(--pressed)",
      color: "var(--text)",
    },
    ".cm-completionDetail": {
      color: "var(--muted)",
      fontFamily: "var(--sans)",
      fontStyle: "normal",
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.standard(tags.variableName)], color: "var(--accent)" },
      { tag: tags.string, color: "var(--good)" },
      { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
      { tag: [tags.atom, tags.propertyName], color: "var(--info)" },
      { tag: [tags.comment, tags.meta], color: "var(--muted)" },
    ]),
  ),
];
