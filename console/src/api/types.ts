/** The JSON that more than one view reads. */

export type Scope = "read" | "run" | "admin";
export type Status =
  "queued" | "running" | "completed" | "unverified" | "failed" | "blocked" | "paused" | "cancelled";
export type Decision = "PASS" | "REWRITE" | "BLOCK";
export type ClaimVerdict = "supported" | "contradicted" | "unverifiable";

export interface Caller {
  name: string;
  scope: Scope;
  /** The folders under which tasks may run. */
  roots: string[];
  version: string;
}

export interface Claim {
  text: string;
  verdict: ClaimVerdict;
  evidence: string[];
  reason: string;
  /** In code points, as Python counts. Null for a criterion. */
  span: [number, number] | null;
}

export interface Verdict {
  decision: Decision;
  hri: number;
  fcs: number;
  rcs: number;
  sas: number;
  risk: number;
  claims: Claim[];
  findings: string[];
  rules: string[];
  notes: string[];
}

export interface TaskResult {
  task: string;
  status: Status;
  level: string;
  summary: string;
  output: string;
  reason: string;
  verdict: Verdict | null;
  usage: { model_calls: number; tool_calls: number; input_tokens: number; output_tokens: number };
  goal: string;
  created_at: string;
  cost: number | null;
  workspace: string;
  resumable: boolean;
  owner: string | null;
}
