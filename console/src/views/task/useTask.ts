import { useEffect, useMemo } from "preact/hooks";
import type { Status } from "~/api/types";
import { useLoad } from "~/lib/load";
import { Gatherer } from "./rows";
import type { Source } from "./source";

export const isUnderWay = (status: Status) => status === "running" || status === "queued";

/** A task's overview and timeline, kept up to date. */
export function useTask(source: Source) {
  const gatherer = useMemo(() => new Gatherer(), [source]);
  const overview = useLoad(source.overview, [source]);
  const timeline = useLoad(
    async (signal) => gatherer.add(await source.timeline(gatherer.cursor, signal)),
    [source],
  );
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
  return { overview, timeline, reload };
}
