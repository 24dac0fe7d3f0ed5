import { useEffect, useMemo } from "preact/hooks";
import type { Status } from "~/api/types";
import { useLoad, useReloadOn } from "~/lib/load";
import { reviewed } from "./review";
import { Gatherer } from "./rows";
import type { Source } from "./source";

/** Enough for a screenful of steps, so that a long task opens as soon as a short one. */
const FIRST_RECORDS = 400;

export const isUnderWay = (status: Status) => status === "running" || status === "queued";

/** A task's overview and timeline, kept up to date. */
export function useTask(source: Source) {
  const gatherer = useMemo(() => new Gatherer(), [source]);
  const overview = useLoad(source.overview, [source]);
  const timeline = useLoad(
    async (signal) => {
      const { cursor } = gatherer;
      return gatherer.add(
        await source.timeline(cursor, signal, cursor ? undefined : FIRST_RECORDS),
      );
    },
    [source],
  );
  const isPartial = timeline.data?.isPartial;
  useEffect(() => void (isPartial && timeline.reload()), [isPartial]);
  const reload = () => {
    overview.reload();
    timeline.reload();
  };
  const { whole, status } = overview.data ?? {};
  const isLive = status !== undefined && isUnderWay(status);
  useEffect(() => (whole ? source.server?.watch(whole, reload) : undefined), [source, whole]);
  useEffect(() => {
    if (!isLive || !source.server) return;
    // It may have moved before the watch began, and a process that dies tells nobody.
    reload();
    const timer = setInterval(() => document.hidden || reload(), 10_000);
    return () => clearInterval(timer);
  }, [source, isLive]);
  const isTrace = Boolean(overview.data?.format);
  const review = useLoad(
    async (signal) => (isTrace ? source.review(signal) : null),
    [source, isTrace],
  );
  const size = JSON.stringify(overview.data?.usage);
  useReloadOn(review, size);
  const { data: task } = overview;
  const data = useMemo(
    () => (task && review.data ? reviewed(task, review.data) : task),
    [task, review.data],
  );
  return { overview: { ...overview, data }, timeline, review, reload };
}
