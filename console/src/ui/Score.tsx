export type ScoreName = "hri" | "fcs" | "rcs" | "sas";

export const SCORES: Record<ScoreName, { label: string; meaning: string }> = {
  hri: { label: "HRI", meaning: "Hallucination risk index: the other three, weighted" },
  fcs: { label: "Facts (FCS)", meaning: "The risk that claims lack evidence" },
  rcs: { label: "Reasoning (RCS)", meaning: "The risk that the reasoning is faulty" },
  sas: { label: "State (SAS)", meaning: "The risk that it conflicts with the session" },
};
export const SCORE_NAMES = Object.keys(SCORES) as ScoreName[];

/** A risk from 0 to 1. */
export function Score({ name, of }: { name: ScoreName; of: Record<ScoreName, number> }) {
  const value = of[name];
  const tone = value < 0.3 ? "good" : value < 0.7 ? "warn" : "bad";
  return (
    <div class={`score tone-${tone}`} title={`${SCORES[name].meaning}. Lower is better.`}>
      <small class="muted">{SCORES[name].label}</small>
      <b class="numeric">{value.toFixed(2)}</b>
      <i style={{ "--share": `${value * 100}%` }} />
    </div>
  );
}
