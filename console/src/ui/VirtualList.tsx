import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useReducer, useRef } from "preact/hooks";

/** In px. Browsers cut a box off at 17 to 33 million device pixels, and a screen may have 3 to one. */
const TALLEST = 5_000_000;
const SPARE_ROWS = 8;

interface Props {
  label: string;
  count: number;
  rowHeight: number;
  /** Told which rows are drawn, `last` included, so that they can be fetched, and the top one in sight. */
  onRange?: (first: number, last: number, top: number) => void;
  /** The row that is at the top at first. */
  start?: number;
  /** A row to bring into sight whenever this changes. */
  reveal?: number;
  /** How many rows have come in above those in sight, in all. A scrolled list moves with them. */
  drift?: number;
  /** With it, a row keeps the focus when it moves. */
  keyOf?: (index: number) => string | undefined;
  children: (index: number) => ComponentChildren;
}

/**
 * Draws only the rows in sight. It fills a flex column, which must have a height.
 * A list too tall for the browser is squeezed: each pixel of scrolling then moves it by several.
 */
export function VirtualList(props: Props) {
  const { label, count, rowHeight, onRange, start = 0, reveal, drift = 0, keyOf } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, void>((times) => times + 1, 0);
  // `row` is the truth, in rows and their fractions. The scroll bar follows it, and the user moves both.
  const view = useRef({ row: start, height: 0, scrollTop: 0, drift }).current;

  const total = Math.min(count * rowHeight, TALLEST);
  const inSight = view.height / rowHeight;
  const lowest = Math.max(0, count - inSight);
  const travel = total - view.height;
  const pixelsPerRow = lowest ? travel / lowest : rowHeight;
  if (view.row > 0) view.row += drift - view.drift;
  view.drift = drift;
  view.row = Math.max(0, Math.min(view.row, lowest));
  const scrollTop = view.row * pixelsPerRow;

  function follow(element: HTMLElement) {
    if (element.scrollTop === view.scrollTop) return;
    view.scrollTop = element.scrollTop;
    view.row = view.scrollTop > travel - 1 ? lowest : view.scrollTop / pixelsPerRow;
    redraw();
  }

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const measure = () => {
      view.height = element.clientHeight;
      redraw();
    };
    measure();
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    return () => observer.disconnect();
  }, [view]);
  useLayoutEffect(() => {
    if (!scroller.current || Math.abs(scrollTop - view.scrollTop) < 1) return;
    scroller.current.scrollTop = scrollTop;
    view.scrollTop = scroller.current.scrollTop;
  });
  useLayoutEffect(() => {
    if (reveal === undefined || reveal < 0) return;
    view.row = Math.min(reveal, Math.max(view.row, reveal + 1 - view.height / rowHeight));
    redraw();
  }, [view, reveal, rowHeight]);

  const top = Math.floor(view.row);
  const first = Math.max(0, top - SPARE_ROWS);
  const last = Math.min(count - 1, Math.ceil(view.row + inSight) + SPARE_ROWS);
  useEffect(() => {
    if (first <= last) onRange?.(first, last, top);
  }, [first, last, top, onRange]);

  return (
    <div
      ref={scroller}
      class="scroller virtual"
      style={{ overflowAnchor: "none" }}
      tabIndex={0}
      onScroll={(event) => follow(event.currentTarget)}
    >
      <ul aria-label={label} style={{ height: `${total}px`, overflow: "clip" }}>
        {Array.from({ length: last - first + 1 }, (_, i) => first + i).map((index) => (
          <li
            key={keyOf?.(index) ?? index}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{
              height: `${rowHeight}px`,
              top: `${Math.round(scrollTop + (index - view.row) * rowHeight)}px`,
            }}
          >
            {props.children(index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
