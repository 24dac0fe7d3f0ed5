/** Unsaved edits. They are kept rule by rule, so they can be laid over a newer version. */
import { stored } from "~/lib/stored";
import { isChanged, type Pair, type Rule, type Version } from "./types";

interface Draft {
  /** The version on which the edits were made. */
  base: number;
  /** By the id that the rule was saved under. Null removes it. */
  edits: [key: string, rule: Rule | null][];
}

export const draft = stored<Draft | null>("rules.draft", null);

/** Every rule as saved and as edited. New ones come last, so an id given twice is their fault. */
export function edited(version: Version, edits: Draft["edits"] = []): Pair[] {
  const pairs = new Map<string, Pair>(
    version.rules.map((rule) => [rule.id, { key: rule.id, before: rule, after: rule }]),
  );
  for (const [key, rule] of edits)
    pairs.set(key, { ...pairs.get(key), key, after: rule ?? undefined });
  return [...pairs.values()].filter(({ before, after }) => before || after);
}

export function edit(version: Version, pair: Pair): void {
  const edits = new Map(draft.value?.edits);
  if (isChanged(pair)) edits.set(pair.key, pair.after ?? null);
  else edits.delete(pair.key);
  const base = draft.value?.base ?? version.version;
  draft.value = edits.size ? { base, edits: [...edits] } : null;
}

export function rebase(version: Version): void {
  draft.value &&= { ...draft.value, base: version.version };
}

/** Returns its key, which no id can be. */
export function addRule(version: Version): string {
  const taken = edited(version, draft.value?.edits).flatMap((pair) => [pair.key, pair.after?.id]);
  let number = 1;
  while (taken.includes(`rule-${number}`) || taken.includes(`new:${number}`)) number++;
  const line = 'IF text contains "guaranteed" THEN BLOCK';
  const after = { id: `rule-${number}`, line, priority: 0, scope: "all", reason: "" };
  edit(version, { key: `new:${number}`, after });
  return `new:${number}`;
}

/** As the server takes them: the line alone says what a rule does. */
export const written = (pairs: readonly Pair[]): Rule[] =>
  pairs.flatMap(({ after }) => {
    if (!after) return [];
    const { id, line, priority, scope, reason } = after;
    return { id: id.trim(), line, priority: priority || 0, scope: scope.trim() || "all", reason };
  });
