/** An imported run was never checked. Its audit and its diagnosis stand in for a verdict. */
import type { Claim } from "~/api/types";
import type { Overview, Review } from "./types";

export function reviewed(task: Overview, { audit, diagnosis }: Review): Overview {
  const answer = Array.from(task.output);
  // A claim's span is in the step where it was said, which may not be the last.
  const spanOf = ({ span, text }: Claim) =>
    span && answer.slice(...span).join("") === text ? span : null;
  const claims = audit.claims.map((claim, place) => ({
    ...claim,
    id: `${place + 1}`,
    criterion: null,
    span: claim.decides ? spanOf(claim) : null,
  }));
  return {
    ...task,
    reason: diagnosis.failure ?? task.reason,
    verdict: { ...audit, claims, cycle: 1 },
    causes: diagnosis.failure ? diagnosis.causes : [],
  };
}
