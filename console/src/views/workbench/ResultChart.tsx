import type { ChartConfiguration } from "chart.js";
import { ChartColumn } from "lucide-preact";
import { useCallback, useMemo } from "preact/hooks";
import { number } from "~/lib/format";
import { param, setParams } from "~/lib/router";
import { colour } from "~/lib/theme";
import { Empty, Select, STATUSES, VERDICTS } from "~/ui";
import { Chart } from "~/ui/Chart";
import { brief } from "./Cell";
import { numericNames, type Row, type Rows, textOf } from "./protocol";

const MOST_BARS = 100;
const MOST_POINTS = 2000;
const MOST_SERIES = 12;
const LOOKS = new Map(Object.entries({ ...STATUSES, ...VERDICTS }));

/** Sums `y` for each value of `x`, in a series for each value of `by`. Times go in order. */
function summed(rows: Row[], x: string, y: string, by: string) {
  const terms = new Map(rows.map((row) => [textOf(row[x]), row[x]]));
  const keys = [...terms.keys()];
  const isTime = keys.every((key) => /^\d{4}-\d\d/.test(key));
  const isLine = isTime && !by && keys.length > 2;
  const shown = isTime ? keys.sort().slice(-MOST_POINTS) : keys.slice(0, MOST_BARS);
  const series = new Map<string, Map<string, number>>();
  for (const row of rows) {
    const [name, key] = [by ? brief(row[by]) : y, textOf(row[x])];
    const sums = series.get(name) ?? new Map();
    series.set(name, sums.set(key, (sums.get(key) ?? 0) + Number(row[y]?.value ?? 0)));
  }
  return {
    isLine,
    labels: shown.map((key) => brief(terms.get(key)).slice(0, 40)),
    series: [...series]
      .slice(0, MOST_SERIES)
      .map(([label, sums]) => ({ label, data: shown.map((key) => sums.get(key) ?? null) })),
    leftOut: [
      keys.length > shown.length && `${number(shown.length)} of ${number(keys.length)} values`,
      series.size > MOST_SERIES && `${MOST_SERIES} of ${number(series.size)} series`,
    ].filter(Boolean),
  };
}

function configOf({ isLine, labels, series }: ReturnType<typeof summed>): ChartConfiguration {
  const tones = series.map(({ label }) => LOOKS.get(label)?.tone);
  const datasets = series.map((each, i) => {
    const tone = tones.indexOf(tones[i]) === i && tones[i] !== "neutral" && tones[i];
    const paint = colour(tone || `series-${(i % 6) + 1}`, i < 6 ? 1 : 0.5);
    return { ...each, backgroundColor: paint, borderColor: paint, maxBarThickness: 56 };
  });
  const ticks = labels.length > 12 ? {} : { autoSkip: false, maxRotation: 45 };
  return {
    type: isLine ? "line" : "bar",
    data: { labels, datasets },
    options: {
      scales: { x: { stacked: true, ticks }, y: { stacked: true, beginAtZero: true } },
      plugins: { legend: { display: series.length > 1 } },
    },
  };
}

export function ResultChart({ result }: { result: Rows }) {
  const { names, rows } = result;
  const amounts = useMemo(() => numericNames(result), [result]);
  const words = names.filter((name) => !amounts.includes(name));
  const chosen = (key: string, among: string[]) => among.find((name) => name === param(key));
  const x = chosen("x", names) ?? words[0] ?? names[0] ?? "";
  const y = chosen("y", amounts) ?? amounts.find((name) => name !== x) ?? amounts[0];
  const splits = words.filter((name) => name !== x);
  const by = param("by") === "-" ? "" : (chosen("by", splits) ?? (words[2] ? "" : splits[0]) ?? "");
  const sums = useMemo(() => summed(rows, x, y ?? "", by), [rows, x, y, by]);
  const config = useCallback(() => configOf(sums), [sums]);
  if (!y)
    return (
      <Empty icon={ChartColumn} title="There are no numbers to chart">
        Select a number, such as <code>(COUNT(*) AS ?n)</code> with <code>GROUP BY</code>.
      </Empty>
    );
  const choice = (key: string, label: string, value: string, among: string[]) => (
    <Select
      label={label}
      value={value}
      options={among.map((name) => ({ value: name, label: name === "-" ? "nothing" : name }))}
      onValue={(name) => setParams({ [key]: name }, { replace: true })}
    />
  );
  return (
    <div class="workbench-chart">
      <div class="workbench-fields">
        {choice("y", "Sum of", y, amounts)}
        {choice("x", "for each", x, names)}
        {splits.length > 0 && choice("by", "split by", by || "-", ["-", ...splits])}
        {sums.leftOut.length > 0 && <small class="muted">Shows {sums.leftOut.join(", ")}.</small>}
      </div>
      <Chart label={`Sum of ${y} for each ${x}`} config={config} />
    </div>
  );
}
