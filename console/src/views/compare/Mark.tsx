import type { Side } from "./runs";

export const Mark = ({ side }: { side: Side }) => (
  <b class={`compare-mark compare-mark-${side}`}>{side.toUpperCase()}</b>
);
