import type { Verdict } from "~/api/types";

export type Fate = "passed" | "sent-back" | "unverified" | "blocked";

export interface Attempt {
  text: string;
  verdict: Verdict;
  status: Fate;
}

export interface Guarded {
  answer: string;
  session_id: string;
  input: string;
  output: string;
  status: Fate;
  verdict: Verdict;
  attempts: Attempt[];
  usage: { model_calls: number; input_tokens: number; output_tokens: number };
}

/** An answer that the user wrote, and its verdict. */
export interface Checked {
  iri: string;
  text: string;
  verdict: Verdict;
}

export interface Asked {
  prompt: string;
  evidence: string;
  /** For a check without the model. */
  answer: string;
}
