/** What `GET /stats` gives. */
import type { ClaimVerdict, Decision, Status } from "~/api/types";
import { href, type Query } from "~/lib/router";
import type { ScoreName } from "~/ui";

export type Ruling = "pass" | "warn" | "reject";

export interface Period extends Record<ScoreName, number | null> {
  start: string | null;
  verdicts: number;
  decisions: Record<Decision, number>;
  claims: Record<ClaimVerdict, number>;
  model_calls: number;
  input_tokens: number;
  output_tokens: number;
  cost: number | null;
}

export interface FalseClaim {
  iri: string;
  text: string;
  reason: string;
  created_at: string;
  task: string | null;
  goal: string | null;
}

export interface Approval {
  task: string;
  goal: string;
  iri: string;
  question: string;
  reason: string;
  asked_at: string;
}

export interface Series {
  bucket_seconds: number;
  series: (Period & { start: string })[];
}

export interface Stats extends Series {
  tasks: Partial<Record<Status, number>>;
  totals: Period;
  since_first_verdict: Series;
  false_claims: FalseClaim[];
  assertions: Record<string, Record<Ruling, number>>;
  approvals_waiting: number;
  approvals: Approval[];
}

export const sum = (counts: Record<string, number>) =>
  Object.values(counts).reduce((total, count) => total + count, 0);

/** The list of the period's tasks. */
export const tasksHref = ({ totals }: Stats, filters?: Query) =>
  href("/tasks", { ...filters, since: totals.start });
