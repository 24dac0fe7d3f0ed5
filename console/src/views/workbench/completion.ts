/** What the editor offers: our terms with their meanings, the query's variables, and keywords. */
import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import type { Vocabulary } from "./vocabulary";

const KEYWORDS = `SELECT DISTINCT ASK CONSTRUCT DESCRIBE WHERE FROM NAMED GRAPH OPTIONAL UNION MINUS
  FILTER EXISTS NOT BIND VALUES GROUP ORDER BY ASC DESC HAVING LIMIT OFFSET PREFIX COUNT SUM AVG MIN
  MAX SAMPLE GROUP_CONCAT BOUND COALESCE CONTAINS STRSTARTS STRLEN SUBSTR REGEX LCASE ROUND`;
const TOTALS = /\btotal:\w+/g;

const named = (labels: Iterable<string> | null): Completion[] =>
  [...new Set(labels)].map((label) => ({ label }));

/** The terms of `wx:totals` are in no vocabulary, so they are taken from `examples`. */
export function completing(vocabulary: Vocabulary, examples: string[]): CompletionSource {
  const terms = [...vocabulary].map(([label, detail]) => ({ label, detail, boost: 1 }));
  const options = [...terms, ...named(examples.join().match(TOTALS))];
  const keywords = named(KEYWORDS.split(/\s+/));
  return (context) => {
    const word = context.matchBefore(/[?$]?[\w:]*/);
    if (!word || !(word.text.length > 1 || word.text === "?" || context.explicit)) return null;
    const { from, text } = word;
    const line = context.state.sliceDoc(context.state.doc.lineAt(from).from, from);
    if (/["'#<]/.test(line.replace(/"[^"]*"|'[^']*'|<\S*>|<[\s=]/g, ""))) return null;
    if (!/^[?$]/.test(text)) return { from, options: [...options, ...keywords] };
    const others = context.state.sliceDoc(0, from) + context.state.sliceDoc(context.pos);
    return { from, options: named(others.match(/[?$]\w+/g)) };
  };
}
