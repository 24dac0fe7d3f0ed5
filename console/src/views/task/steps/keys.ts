const MOVES: Record<string, number> = {
  ArrowDown: 1,
  j: 1,
  ArrowUp: -1,
  k: -1,
  PageDown: 10,
  PageUp: -10,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

/** The keys of a `VirtualList` that has one chosen row. */
export const moving =
  (place: number, count: number, choose: (place: number) => void) => (event: KeyboardEvent) => {
    const by = MOVES[event.key];
    if (by === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // The row that has the focus may be scrolled away, and the focus would go with it.
    (event.currentTarget as HTMLElement).querySelector<HTMLElement>(".virtual")?.focus();
    choose(Math.max(0, Math.min(count - 1, place + by)));
  };
