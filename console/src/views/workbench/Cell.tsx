import { dateTime, idOf } from "~/lib/format";
import { nodeHref, taskHref } from "~/lib/router";
import { isNumber, type Term, textOf } from "./protocol";

const NODE = /^urn:woodox:(?!total:|ledger:)([a-z]+):[\w:-]+$/;
const NAMESPACES = {
  "urn:woodox:": "wx:",
  "http://www.w3.org/ns/prov#": "prov:",
  "http://www.w3.org/1999/02/22-rdf-syntax-ns#": "rdf:",
};
const figure = new Intl.NumberFormat("en", { maximumFractionDigits: 4 });
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** A term as a table or a chart has room for it. */
export function brief(term?: Term): string {
  const text = textOf(term);
  const value = isNumber(term) ? Number(text) : Number.NaN;
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER)
    return (Math.abs(value) < 0.01 ? small : figure).format(value);
  if (term?.datatype?.endsWith("#dateTime")) return dateTime(text);
  if (term?.type !== "uri") return text.slice(0, 300);
  const kind = text.match(NODE)?.[1];
  if (kind) return `${kind}:…${idOf(text).slice(-8)}`;
  const known = Object.entries(NAMESPACES).find(([namespace]) => text.startsWith(namespace));
  return known ? text.replace(...known) : text;
}

/** Only our own nodes become links: any other IRI is someone's text. */
export function Cell({ term, whole }: { term?: Term; whole?: boolean }) {
  const text = whole ? textOf(term) : brief(term);
  if (term?.type !== "uri") return <span class={whole ? "wrap" : undefined}>{text}</span>;
  const kind = term.value.match(NODE)?.[1];
  if (!kind) return <span class="mono">{text}</span>;
  return (
    <a class="mono" href={(kind === "task" ? taskHref : nodeHref)(term.value)} title={term.value}>
      {text}
    </a>
  );
}
