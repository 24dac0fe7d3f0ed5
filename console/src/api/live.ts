/** One stream of the server's changes, shared by all that is on show. */
import { useEffect } from "preact/hooks";
import { type Resource, useLoad } from "~/lib/load";
import { stream } from "./stream";

interface Changes {
  tasks: string[];
  /** Anything at all may have changed. */
  other: boolean;
}

interface Interest {
  /** The least time between two calls, in ms. */
  every?: number;
  /** The IRI of the one outermost task that matters. */
  task?: string;
}

const listeners = new Set<(changes: Changes) => void>();

function tell(changes: Changes): void {
  for (const listener of listeners) listener(changes);
}

/** Returns how to stop. A hidden tab lets go, since a browser has six connections to a host. */
export function watchChanges(): () => void {
  let stop = new AbortController();
  const follow = () => {
    stop.abort();
    stop = new AbortController();
    if (document.hidden) return;
    void stream("/events", {
      signal: stop.signal,
      onOpen: () => tell({ tasks: [], other: true }),
      onEvent: ({ data }) => tell(JSON.parse(data)),
    });
  };
  follow();
  document.addEventListener("visibilitychange", follow);
  return () => {
    document.removeEventListener("visibilitychange", follow);
    stop.abort();
  };
}

/** Calls `listener` after a change on the server. Returns how to stop. */
export function onChange(listener: () => void, { every = 1000, task }: Interest = {}): () => void {
  let timer: number | undefined;
  let last = 0;
  const fire = () => {
    timer = undefined;
    last = Date.now();
    listener();
  };
  const throttled = ({ tasks, other }: Changes) => {
    if (task && !other && !tasks.includes(task)) return;
    timer ??= setTimeout(fire, Math.max(0, last + every - Date.now()));
  };
  listeners.add(throttled);
  return () => {
    listeners.delete(throttled);
    clearTimeout(timer);
  };
}

/** `useLoad`, loaded again whenever something changes on the server. */
export function useLive<T>(
  load: (signal: AbortSignal) => Promise<T>,
  keys: readonly unknown[],
  { keep, every, task }: Interest & { keep?: boolean } = {},
): Resource<T> {
  const resource = useLoad(load, keys, { keep });
  useEffect(() => onChange(resource.reload, { every, task }), [resource.reload, every, task]);
  return resource;
}
