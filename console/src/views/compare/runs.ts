/** The two runs, and how the server has aligned them. */
import { useMemo } from "preact/hooks";
import { rowOf, type Timeline } from "../task/rows";
import { served } from "../task/served";
import type { Source } from "../task/source";
import type { Overview } from "../task/types";
import { useTask } from "../task/useTask";

export const SIDES = ["a", "b"] as const;
export type Side = (typeof SIDES)[number];

export interface Run {
  source: Source;
  task: Overview;
  timeline?: Timeline;
}
export type Runs = Record<Side, Run>;

/** A call, a message or an answer. */
export interface Move {
  node: string;
  text: string;
}

export interface Pair extends Record<Side, Move | null> {
  /** What differs, or the only side that has a move. */
  relation: "same" | "result" | "call" | Side;
}

/** Each side holds the words that differ, or null if that run had ended. */
export interface Divergence extends Record<Side, string | null> {
  kind: "call" | "result" | "answer";
  /** A place in `pairs`. */
  at: number;
}

/** What `woodox/service/views/comparison.py` gives. */
export interface Comparison {
  pairs: Pair[];
  shared: number;
  unit: "call" | "message";
  divergence: Divergence | null;
  earlier_result: Divergence | null;
}

export function useRun(id: string) {
  const source = useMemo(() => served(id), [id]);
  const { overview, timeline } = useTask(source);
  const run: Run | undefined = overview.data && {
    source,
    task: overview.data,
    timeline: timeline.data,
  };
  return { overview, timeline, run };
}

/** The row of the run's own timeline that holds a move, so that steps have the same numbers here. */
export const rowFor = ({ timeline }: Run, move?: Move | null) =>
  timeline && move ? rowOf(timeline, move.node) : undefined;
