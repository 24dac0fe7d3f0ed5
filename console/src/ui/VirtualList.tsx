import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from "@tanstack/virtual-core";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";

interface Props {
  label: string;
  count: number;
  rowHeight: number;
  /** Told which rows are drawn, `last` included, so that they can be fetched. */
  onRange?: (first: number, last: number) => void;
  /** A row to bring into sight whenever this changes. */
  reveal?: number;
  children: (index: number) => ComponentChildren;
}

/** Draws only the rows in sight. It fills a flex column, which must have a height. */
export function VirtualList({ label, count, rowHeight, onRange, reveal, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, void>((times) => times + 1, 0);
  const options = {
    count,
    overscan: 12,
    estimateSize: () => rowHeight,
    getScrollElement: () => scroller.current,
    onChange: () => redraw(),
    scrollToFn: elementScroll,
    observeElementOffset,
    observeElementRect,
  };
  const [list] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  list.setOptions(options);
  useLayoutEffect(() => list._didMount(), [list]);
  useLayoutEffect(() => list._willUpdate());
  useLayoutEffect(() => {
    if (rowHeight) list.measure();
  }, [list, rowHeight]);
  useEffect(() => {
    if (reveal !== undefined && reveal >= 0) list.scrollToIndex(reveal);
  }, [list, reveal]);
  const rows = list.getVirtualItems();
  const [first, last] = [rows[0]?.index, rows.at(-1)?.index];
  useEffect(() => {
    if (first !== undefined && last !== undefined) onRange?.(first, last);
  }, [first, last, onRange]);
  return (
    <div ref={scroller} class="scroller virtual" tabIndex={0}>
      <ul aria-label={label} style={{ height: `${list.getTotalSize()}px` }}>
        {rows.map(({ index, start }) => (
          <li
            key={index}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ height: `${rowHeight}px`, transform: `translateY(${start}px)` }}
          >
            {children(index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
