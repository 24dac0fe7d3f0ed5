import { signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

export interface Resource<T> {
  /** Kept while it is loaded again, and if that fails. */
  data: T | undefined;
  error: Error | undefined;
  loading: boolean;
  reload: () => void;
}

/** Goes up when a lost connection is back. All that is on show is then loaded again. */
export const reconnections = signal(0);

/**
 * Loads when `keys` change. `keep` leaves the old data on show meanwhile, as suits a filter.
 * A reload waits for the one under way, so a slow answer is never starved by quick changes.
 */
export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<T>,
  keys: readonly unknown[],
  { keep = false } = {},
): Resource<T> {
  const [state, setState] = useState<{ of?: unknown; data?: T; error?: Error }>({});
  const loader = useMemo(() => {
    const stop = new AbortController();
    let busy = false;
    let again = false;
    async function reload() {
      again = busy;
      if (busy || stop.signal.aborted) return;
      busy = true;
      const outcome = await load(stop.signal).then(
        (data) => ({ data, error: undefined }),
        (error: Error) => ({ error }),
      );
      busy = false;
      if (stop.signal.aborted) return;
      setState((old) => ({ ...(old.of === stop ? old : {}), of: stop, ...outcome }));
      if (again) void reload();
    }
    return { stop, reload };
  }, [...keys]);
  // Before the paint, which on a slow machine takes longer than the request.
  useLayoutEffect(() => {
    const leave = reconnections.subscribe(() => void loader.reload());
    return () => {
      leave();
      loader.stop.abort();
    };
  }, [loader]);
  const isCurrent = state.of === loader.stop;
  return {
    data: isCurrent || keep ? state.data : undefined,
    error: isCurrent ? state.error : undefined,
    loading: !isCurrent,
    reload: loader.reload,
  };
}

/** Loads again when `key` changes, and leaves the old data on show meanwhile. */
export function useReloadOn({ reload }: Resource<unknown>, key: unknown): void {
  const known = useRef<unknown>(null);
  useEffect(() => {
    if (known.current === reload) reload();
    known.current = reload;
  }, [reload, key]);
}

/** For what a button starts. `run` never throws: show `error`, or pass `onError`. */
export function useAction<A extends unknown[]>(
  act: (...given: A) => Promise<unknown>,
  onError?: (error: Error) => void,
) {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  async function run(...given: A) {
    setState({ busy: true });
    try {
      await act(...given);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: error as Error });
      onError?.(error as Error);
    }
  }
  return { ...state, run };
}
