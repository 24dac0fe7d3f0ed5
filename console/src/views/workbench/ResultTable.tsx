import { ArrowDown, ArrowUp } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { number } from "~/lib/format";
import { param, setParams } from "~/lib/router";
import { Dialog, Facts } from "~/ui";
import { brief, Cell } from "./Cell";
import { numericNames, type Row, type Rows, textOf } from "./protocol";

const ROW_HEIGHT = 32;
const STEP = 10;
const SAMPLE = 200;
const collator = new Intl.Collator(undefined, { numeric: true });

function sorted(rows: Row[], name: string, isNumeric: boolean, sign: number): Row[] {
  const amount = (row: Row) => Number(row[name]?.value ?? -Number.MAX_VALUE);
  return [...rows].sort(
    (a, b) =>
      sign *
      (isNumeric ? amount(a) - amount(b) : collator.compare(textOf(a[name]), textOf(b[name]))),
  );
}

/** In characters, and fixed, so that columns stand still while rows come and go. */
function widthOf(name: string, rows: Row[]): number {
  const sample = [...rows.slice(0, SAMPLE), ...rows.slice(-SAMPLE)];
  const lengths = sample.map((row) => brief(row[name]).length);
  // A letter is narrower than a `ch`, and the padding takes three.
  return Math.min(48, Math.max(name.length + 2, ...lengths)) * 0.9 + 3.5;
}

/** Only the rows near those in sight are drawn. */
export function ResultTable({ result }: { result: Rows }) {
  const { names } = result;
  const [, minus, by = ""] = param("sort")?.match(/^(-?)(.*)/) ?? [];
  const numeric = useMemo(() => numericNames(result), [result]);
  const widths = useMemo(() => names.map((name) => widthOf(name, result.rows)), [names, result]);
  const rows = useMemo(
    () => (by ? sorted(result.rows, by, numeric.includes(by), minus ? -1 : 1) : result.rows),
    [result, by, minus, numeric],
  );
  const [top, setTop] = useState(0);
  const [opened, setOpened] = useState<number>();
  const first = Math.max(0, top - STEP);
  const drawn = rows.slice(first, top + Math.ceil(innerHeight / ROW_HEIGHT) + 2 * STEP);
  const counter = number(rows.length).length + 4;
  const align = (name: string) => (numeric.includes(name) ? "numeric" : undefined);
  const Arrow = minus ? ArrowDown : ArrowUp;
  return (
    <div
      class="scroller workbench-rows"
      tabIndex={0}
      onScroll={(event) =>
        setTop(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT / STEP) * STEP)
      }
    >
      <table
        class="table"
        aria-label="Rows"
        aria-rowcount={rows.length + 1}
        style={{ minWidth: `${widths.reduce((sum, each) => sum + each, counter)}ch` }}
      >
        <colgroup>
          {[counter, ...widths].map((width, i) => (
            <col key={i} style={{ width: `${width}ch` }} />
          ))}
          <col />
        </colgroup>
        <thead>
          <tr aria-rowindex={1}>
            <th scope="col" class="numeric">
              #
            </th>
            {names.map((name) => (
              <th
                key={name}
                scope="col"
                class={align(name)}
                aria-sort={name === by ? (minus ? "descending" : "ascending") : undefined}
              >
                <button
                  type="button"
                  onClick={() =>
                    setParams({ sort: name !== by ? name : minus ? null : `-${name}` })
                  }
                >
                  {name}
                  {name === by && <Arrow size={12} />}
                </button>
              </th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody
          style={{
            "--above": `${first * ROW_HEIGHT}px`,
            "--below": `${(rows.length - first - drawn.length) * ROW_HEIGHT}px`,
          }}
        >
          {drawn.map((row, i) => (
            <tr key={first + i} aria-rowindex={first + i + 2} style={{ height: `${ROW_HEIGHT}px` }}>
              <td class="numeric muted">
                <button type="button" title="Show in full" onClick={() => setOpened(first + i)}>
                  {number(first + i + 1)}
                </button>
              </td>
              {names.map((name) => (
                <td key={name} class={align(name)}>
                  <Cell term={row[name]} />
                </td>
              ))}
              <td />
            </tr>
          ))}
        </tbody>
      </table>
      {opened !== undefined && (
        <Dialog wide title={`Row ${number(opened + 1)}`} onClose={() => setOpened(undefined)}>
          <Facts
            facts={Object.fromEntries(
              names.map((name) => [name, <Cell key={name} term={rows[opened]?.[name]} whole />]),
            )}
          />
        </Dialog>
      )}
    </div>
  );
}
