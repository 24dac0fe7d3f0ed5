import type { ComponentChildren } from "preact";
import type { Claim } from "~/api/types";
import { VERDICTS, VerdictBadge } from "./Badge";
import { Prose } from "./text";

type Marked = Pick<Claim, "verdict" | "reason" | "span">;

interface Props {
  text: string;
  claims: readonly Marked[];
  /** An index into `claims`. */
  selected?: number;
  onSelect?: (index: number) => void;
}

const GRAVITY = { supported: 0, unverifiable: 1, contradicted: 2 };

/** An answer, with each claim coloured and labelled where it stands. */
export function Answer({ text, claims, selected, onSelect }: Props) {
  const pieces: ComponentChildren[] = [];
  for (const { words, index } of split(text, claims)) {
    const claim = claims[index];
    if (!claim) {
      pieces.push(<Prose text={words} />);
      continue;
    }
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
    pieces.push(
      <span
        class={`claim tone-${VERDICTS[claim.verdict].tone}`}
        title={claim.reason}
        {...pressable}
      >
        <Prose text={words} />
        <VerdictBadge verdict={claim.verdict} />
      </span>,
    );
  }
  return (
    <div class="answer" dir="auto">
      {pieces}
    </div>
  );
}

/** Runs of text, each with its claim's index or -1. Where claims overlap, the gravest shows. */
function split(text: string, claims: readonly Marked[]) {
  // Spans count code points, and a JavaScript string counts UTF-16 units.
  const characters = Array.from(text);
  const owners = new Int32Array(characters.length).fill(-1);
  const byGravity = [...claims.entries()].sort(
    ([, a], [, b]) => GRAVITY[a.verdict] - GRAVITY[b.verdict],
  );
  for (const [index, { span }] of byGravity) if (span) owners.fill(index, ...span);
  const runs = [];
  for (let start = 0, end = 1; end <= characters.length; end++) {
    if (owners[end] === owners[start]) continue;
    runs.push({ words: characters.slice(start, end).join(""), index: owners[start] ?? -1 });
    start = end;
  }
  return runs;
}
