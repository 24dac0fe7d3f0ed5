/** Where the runs parted, in a sentence. */
import { Equal, LoaderCircle, Split } from "lucide-preact";
import { counted } from "~/lib/format";
import type { Resource } from "~/lib/load";
import { hrefWith } from "~/lib/router";
import { Notice } from "~/ui";
import { Mark } from "./Mark";
import { type Comparison, type Divergence, type Runs, rowFor, SIDES } from "./runs";

const WHAT = { call: "what they do", result: "a result", answer: "their answers" };

const placeHref = ({ at }: Divergence) => hrefWith({ tab: "steps", at: at + 1, only: null });
const words = (text: string) => text.trim().split(/\s+/).join(" ");

export function Parting(props: { runs: Runs; comparison: Resource<Comparison>; isBrief: boolean }) {
  const { runs, isBrief } = props;
  const { data, error } = props.comparison;
  if (error)
    return <Notice tone="warn">{`Their steps could not be aligned. ${error.message}`}</Notice>;
  const { divergence, earlier_result: earlier } = data ?? {};
  const Icon = data ? (divergence ? Split : Equal) : LoaderCircle;
  return (
    <section
      class={`notice compare-parting tone-${divergence ? "accent" : "neutral"}`}
      aria-label="Parting"
    >
      <Icon size={15} class={data ? "" : "spin"} />
      <div class="stack tight grow">
        <div class="row">
          <b>{data ? headline(data) : "Aligning their steps…"}</b>
          {words(runs.a.task.goal) !== words(runs.b.task.goal) && (
            <span class="muted">Their goals differ.</span>
          )}
          {earlier && <a href={placeHref(earlier)}>Before that, one call gave different results</a>}
          {divergence && (
            <a class="task-far" href={placeHref(divergence)}>
              See where they part
            </a>
          )}
        </div>
        {divergence &&
          !isBrief &&
          SIDES.map((side) => {
            const next = data?.pairs.find((pair, at) => at >= divergence.at && pair[side]);
            const row = rowFor(runs[side], next?.[side]);
            return (
              <p key={side} class="compare-line">
                <Mark side={side} />
                {divergence[side] !== null && row && (
                  <span class="muted numeric">Step {row.step}</span>
                )}
                <span class={divergence[side] === null ? "muted" : "mono truncate"}>
                  {divergence[side] ?? `It made no more ${data?.unit}s.`}
                </span>
              </p>
            );
          })}
      </div>
    </section>
  );
}

function headline({ divergence, shared, unit }: Comparison): string {
  const alike = `${counted(shared, unit)} alike`;
  if (!divergence) return `The runs do not part: ${alike}.`;
  if (divergence.kind === "call" && !shared) return `They part at their first ${unit}.`;
  return `They part in ${WHAT[divergence.kind]}, with ${alike}.`;
}
