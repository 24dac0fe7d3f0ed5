/** Asking `/sparql`, and what comes back. */
import { request } from "~/api/client";

export interface Term {
  type: "uri" | "literal" | "bnode" | "triple";
  value: string;
  datatype?: string;
}
export type Row = Record<string, Term | undefined>;
export interface Rows {
  kind: "rows";
  names: string[];
  rows: Row[];
}
export type Result = Rows | { kind: "boolean"; holds: boolean } | { kind: "graph"; turtle: string };

/** The parameters of the protocol. */
export type Question = Record<string, string> & { query: string };

const RESULTS = "application/sparql-results+json";
const TURTLE = "text/turtle";
const NUMBER = /#(integer|decimal|double|float)$/;

export const TABLE_FORMATS = [
  { name: "CSV", extension: "csv", type: "text/csv" },
  { name: "TSV", extension: "tsv", type: "text/tab-separated-values" },
  { name: "JSON", extension: "json", type: RESULTS },
  { name: "XML", extension: "xml", type: "application/sparql-results+xml" },
];
export const GRAPH_FORMATS = [
  { name: "Turtle", extension: "ttl", type: TURTLE },
  { name: "N-Triples", extension: "nt", type: "application/n-triples" },
  { name: "JSON-LD", extension: "jsonld", type: "application/ld+json" },
  { name: "RDF/XML", extension: "rdf", type: "application/rdf+xml" },
];

export function answerTo(question: Question, accept: string, signal?: AbortSignal) {
  const body = new URLSearchParams({ ...question, spreadsheet: "true" });
  return request("/sparql", { method: "POST", body, headers: { Accept: accept }, signal });
}

export async function ask(question: Question, signal: AbortSignal): Promise<Result> {
  const response = await answerTo(question, `${RESULTS}, ${TURTLE}`, signal);
  if (response.headers.get("Content-Type")?.startsWith(TURTLE))
    return { kind: "graph", turtle: await response.text() };
  const { head, results, boolean } = await response.json();
  if (!results) return { kind: "boolean", holds: boolean };
  // With no prototype, a variable may be named `constructor` and be unbound.
  const rows = results.bindings.map((row: Row) => Object.setPrototypeOf(row, null));
  return { kind: "rows", names: head.vars, rows };
}

/** The value of a quoted triple is no string. */
export const textOf = (term?: Term) =>
  term?.type === "triple" ? JSON.stringify(term.value) : (term?.value ?? "");

export const isNumber = (term?: Term) => NUMBER.test(term?.datatype ?? "");

export const numericNames = ({ names, rows }: Rows) =>
  names.filter(
    (name) => rows.some((r) => r[name]) && rows.every((r) => !r[name] || isNumber(r[name])),
  );
