import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import type { Claim } from "~/api/types";
import { type Block, CODE, EMPHASIS, HIDDEN, readMarkdown, STRONG } from "~/lib/markdown";
import { VERDICTS, VerdictBadge } from "./Badge";

type Marked = Pick<Claim, "verdict" | "reason" | "span">;

interface Props {
  text: string;
  claims: readonly Marked[];
  /** An index into `claims`. */
  selected?: number;
  onSelect?: (index: number) => void;
}

const GRAVITY = { supported: 0, unverifiable: 1, contradicted: 2 };

/** An answer's Markdown, with each claim coloured and labelled where it stands. */
export function Answer({ text, claims, selected, onSelect }: Props) {
  const { blocks, styles } = useMemo(() => readMarkdown(text), [text]);
  const owners = ownersOf(text, claims);

  function styled(from: number, to: number) {
    return runsOf(styles, from, to).flatMap(([start, end, style]) => {
      if (style & HIDDEN) return [];
      let words: ComponentChildren = text.slice(start, end);
      if (style & CODE) words = <code>{words}</code>;
      if (style & EMPHASIS) words = <em>{words}</em>;
      return [style & STRONG ? <strong>{words}</strong> : words];
    });
  }

  function marked([from, to, index]: Run) {
    const [words, claim] = [styled(from, to), claims[index]];
    if (!claim || !words.length) return words;
    const pressable = onSelect && {
      // A real button cannot wrap across lines with the text around it.
      role: "button" as const,
      tabIndex: 0,
      "aria-pressed": index === selected,
      onClick: () => onSelect(index),
      onKeyDown(event: KeyboardEvent) {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        onSelect(index);
      },
    };
    return (
      <span
        class={`claim tone-${VERDICTS[claim.verdict].tone}`}
        title={claim.reason}
        {...pressable}
      >
        {words}
        <span class="claim-label">
          <VerdictBadge verdict={claim.verdict} />
        </span>
      </span>
    );
  }

  const drawn = ({ tag, attributes, blocks, from, to }: Block): ComponentChildren =>
    h(tag, { ...attributes }, blocks?.map(drawn) ?? runsOf(owners, from, to).map(marked));
  return (
    <div class="answer" dir="auto">
      {blocks.map(drawn)}
    </div>
  );
}

/** The index of each character's claim, or -1. Where claims overlap, the gravest shows. */
function ownersOf(text: string, claims: readonly Marked[]): Int32Array {
  // Spans count code points, and a JavaScript string counts UTF-16 units.
  const units = [0];
  for (const character of text) units.push((units.at(-1) ?? 0) + character.length);
  const owners = new Int32Array(text.length).fill(-1);
  const byGravity = [...claims.entries()].sort(
    ([, a], [, b]) => GRAVITY[a.verdict] - GRAVITY[b.verdict],
  );
  for (const [index, { span }] of byGravity)
    if (span) owners.fill(index, units[span[0]] ?? text.length, units[span[1]]);
  return owners;
}

type Run = [from: number, to: number, value: number];

function runsOf(values: ArrayLike<number>, from: number, to: number): Run[] {
  const runs: Run[] = [];
  for (let start = from, end = from + 1; end <= to; end++) {
    if (end < to && values[end] === values[start]) continue;
    runs.push([start, end, values[start] ?? 0]);
    start = end;
  }
  return runs;
}
