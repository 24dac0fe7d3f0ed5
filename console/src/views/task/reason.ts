/** A reason is written for the terminal too. Here the page offers what its flags would do. */
const TO_RESUME = /\s*Resume with a higher --(max-\w+)\./;
const TALLIED =
  /^\d+ of \d+ (criteria proven|claims supported)\.?\s*(The answer was withheld\.\s*)?/;

/** The setting whose budget is spent, such as `max_cycles`. */
export const spentBudget = (reason: string) => reason.match(TO_RESUME)?.[1]?.replace("-", "_");

export const withoutFlags = (reason: string) => reason.replace(TO_RESUME, "");

/** Less what the badges and the headline say. */
export const withoutTally = (reason: string) => reason.replace(TALLIED, "");
