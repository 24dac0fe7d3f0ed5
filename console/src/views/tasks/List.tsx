import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { VirtualList } from "~/ui/VirtualList";
import { chosen, toggle } from "./Choice";
import { useKeys } from "./keys";
import { Head, Placeholder, Row } from "./Row";
import { rowAt, type Stretch } from "./rows";

const NARROW = matchMedia("(max-width: 760px)");
const A_PAGE = 15;

interface Props {
  stretch: Stretch;
  /** The row at the top of what is in sight. */
  top: () => number;
  onRange: (first: number, last: number, top: number) => void;
}

export function List({ stretch, top, onRange }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const find = (selector: string) => frame.current?.querySelector<HTMLElement>(selector);
  // The row that gets the focus, as soon as it has been fetched and drawn.
  const [wanted, setWanted] = useState<number>();
  function handOver() {
    const link = wanted !== undefined && find(`[aria-posinset="${wanted + 1}"] a`);
    if (!link) return;
    link.focus({ preventScroll: true });
    setWanted(undefined);
  }
  useLayoutEffect(handOver);

  function current(): number | undefined {
    const position = find("li:focus-within")?.ariaPosInSet;
    return wanted ?? (position ? Number(position) - 1 : undefined);
  }
  const moveTo = (index: number) => setWanted(Math.max(0, Math.min(index, stretch.total - 1)));
  const step = (rows: number) => () => moveTo((current() ?? top() - rows) + rows);
  useKeys({
    ArrowDown: step(1),
    j: step(1),
    ArrowUp: step(-1),
    k: step(-1),
    PageDown: step(A_PAGE),
    PageUp: step(-A_PAGE),
    Home: () => moveTo(0),
    End: () => moveTo(stretch.total),
    x() {
      const row = rowAt(stretch, current() ?? -1);
      if (row) toggle(row.id);
    },
  });

  const ids = chosen();
  return (
    <div ref={frame} class="tasks-list">
      <Head />
      <VirtualList
        label="Tasks"
        count={stretch.total}
        rowHeight={useIsNarrow() ? 60 : 40}
        start={top()}
        reveal={wanted}
        drift={stretch.drift}
        keyOf={(index) => rowAt(stretch, index)?.id}
        onRange={(...range) => {
          onRange(...range);
          handOver();
        }}
      >
        {(index) => {
          const row = rowAt(stretch, index);
          return row ? <Row row={row} isChosen={ids.includes(row.id)} /> : <Placeholder />;
        }}
      </VirtualList>
      <small class="tasks-keys muted">
        <kbd>↑</kbd> <kbd>↓</kbd> move <kbd>Enter</kbd> open <kbd>x</kbd> choose to compare{" "}
        <kbd>/</kbd> search
      </small>
    </div>
  );
}

function useIsNarrow(): boolean {
  const [isNarrow, setNarrow] = useState(NARROW.matches);
  useLayoutEffect(() => {
    const follow = () => setNarrow(NARROW.matches);
    NARROW.addEventListener("change", follow);
    return () => NARROW.removeEventListener("change", follow);
  }, []);
  return isNarrow;
}
