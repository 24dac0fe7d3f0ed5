/** An imported run has no verdict until it is audited. Those in sight are, one at a time. */
import { useEffect, useState } from "preact/hooks";
import { get } from "~/api/client";
import type { Verdict } from "~/api/types";
import type { TaskRow } from "./rows";

type Judged = Pick<TaskRow, "decision" | "hri" | "claims">;

/** A row that only scrolls past is not audited. */
const DWELL = 300;

const known = new Map<string, Judged>();
let turn: Promise<unknown> = Promise.resolve();

export const isTrace = ({ source }: TaskRow) => source !== "own" && source !== "woodox";

export function useAudited(row: TaskRow): Judged {
  const key = isTrace(row) && !row.decision ? `${row.id} ${row.tokens}` : "";
  const [, redraw] = useState<Judged>();
  useEffect(() => {
    if (!key || known.has(key)) return;
    let isInSight = true;
    const audit = async () => {
      if (!isInSight) return;
      const { decision, hri, claims } = await get<Verdict>(`/tasks/${row.id}/audit`);
      const counts = { supported: 0, contradicted: 0, unverifiable: 0 };
      for (const { verdict } of claims) counts[verdict]++;
      known.set(key, { decision, hri, claims: counts });
      redraw(known.get(key));
    };
    // The row goes without. The task's own page says why.
    const timer = setTimeout(() => {
      turn = turn.then(audit).catch(() => {});
    }, DWELL);
    return () => {
      isInSight = false;
      clearTimeout(timer);
    };
  }, [key]);
  return known.get(key) ?? row;
}
