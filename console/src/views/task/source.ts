/** Where the view of a task gets its data. It asks nothing of a server by itself. */
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Query } from "~/lib/router";
import type { Changes, Entries, Evidence, Overview, Prompt, Review, Step } from "./types";

export interface Source {
  overview(signal: AbortSignal): Promise<Overview>;
  /** `limit` asks for a quick beginning, and may be ignored. */
  timeline(after: number, signal: AbortSignal, limit?: number): Promise<Entries>;
  changes(signal: AbortSignal): Promise<Changes>;
  step(iri: string, signal: AbortSignal): Promise<Step>;
  prompt(iri: string, signal: AbortSignal): Promise<Prompt>;
  evidence(cited: string[], signal: AbortSignal): Promise<Evidence>;
  /** Asked only of an imported run. */
  review(signal: AbortSignal): Promise<Review>;
  /** Without it nothing is updated, nothing can be done, and no link leads to another view. */
  server?: Server;
}

export interface Server {
  /** Returns how to stop. */
  watch(whole: string, listener: () => void): () => void;
  mayAct(): boolean;
  /** This view as one file. */
  report(): Promise<Blob>;
  act(task: string, verb: string, body?: object, query?: Query): Promise<{ task: string }>;
}

export const SourceContext = createContext<Source | null>(null);
export const useSource = () => useContext(SourceContext) as Source;
