/** Figures over time. A click on a moment lists the tasks that began in it. */
import type { ChartConfiguration } from "chart.js";
import { ChartLine } from "lucide-preact";
import { compact, money } from "~/lib/format";
import { go, href } from "~/lib/router";
import { colour } from "~/lib/theme";
import { Card, Empty, SCORE_NAMES, SCORES } from "~/ui";
import { Chart } from "~/ui/Chart";
import type { Series, Stats } from "./stats";

const DAY = 86_400;

export function Risk({ stats }: { stats: Stats }) {
  const { since_first_verdict: shown, totals } = stats;
  const { series } = shown;
  const means = SCORE_NAMES.map((name) => `${SCORES[name].label} ${totals[name]?.toFixed(2)}`);
  const isSparse = series.filter(({ verdicts }) => verdicts).length < 16;
  const config = (): ChartConfiguration => ({
    type: "line",
    data: {
      labels: labels(shown),
      datasets: SCORE_NAMES.map((name, i) => ({
        label: SCORES[name].label,
        data: series.map((period) => period[name]),
        borderColor: colour(`series-${i + 1}`, i ? 0.8 : 1),
        backgroundColor: colour(`series-${i + 1}`),
        borderWidth: i ? 1.25 : 2.5,
        borderDash: [[], [], [5, 3], [2, 2]][i],
        pointRadius: isSparse ? 2.5 : 0,
        pointBorderWidth: 2,
        spanGaps: true,
        clip: 6,
      })),
    },
    options: {
      ...leadingToTasks(shown),
      plugins: {
        legend: { labels: { usePointStyle: true, pointStyle: "line", pointStyleWidth: 18 } },
      },
      scales: { x: { offset: series.length < 3 }, y: { min: 0, suggestedMax: 0.2 } },
    },
  });
  return (
    <Card title="HRI over time" subtitle="Hallucination risk and its three parts. Lower is better.">
      {totals.verdicts ? (
        <Chart label={`Risk over time. Means: ${means.join(", ")}.`} config={config} />
      ) : (
        <Empty title="No verdicts in this period" icon={ChartLine}>
          Each task and each guarded answer adds one.
        </Empty>
      )}
    </Card>
  );
}

export function Spending({ stats }: { stats: Stats }) {
  const { series, totals } = stats;
  const isPriced = totals.cost !== null;
  const bars = (label: string, figure: "input_tokens" | "output_tokens", fill: string) => ({
    label,
    data: series.map((period) => period[figure]),
    backgroundColor: fill,
    order: 1,
  });
  const cost = () => ({
    type: "line" as const,
    label: "Cost",
    yAxisID: "cost",
    // An unknown price leaves a gap.
    data: series.map(({ cost, model_calls }) => (model_calls ? cost : 0)),
    borderColor: colour("series-3"),
    backgroundColor: colour("series-3"),
    pointRadius: series.map(({ cost }) => (cost ? 1.5 : 0)),
  });
  const config = (): ChartConfiguration => ({
    type: "bar",
    data: {
      labels: labels(stats),
      datasets: [
        bars("Input tokens", "input_tokens", colour("series-1", 0.5)),
        bars("Output tokens", "output_tokens", colour("series-2")),
        ...(isPriced ? [cost()] : []),
      ],
    },
    options: {
      ...leadingToTasks(stats),
      scales: {
        x: { stacked: true },
        y: { stacked: true, ticks: { callback: (value) => compact(Number(value)) } },
        cost: {
          display: isPriced,
          position: "right",
          min: 0,
          grid: { display: false },
          ticks: { callback: (value) => money(Number(value)) },
        },
      },
    },
  });
  const tokens = compact(totals.input_tokens + totals.output_tokens);
  return (
    <Card title="Tokens and cost">
      {totals.model_calls ? (
        <Chart label={`Tokens and cost over time. ${tokens} tokens in all.`} config={config} />
      ) : (
        <Empty title="No model calls in this period" icon={ChartLine}>
          Start a task, or choose a longer period.
        </Empty>
      )}
    </Card>
  );
}

function labels({ series, bucket_seconds: width }: Series): string[] {
  const span = series.length * width;
  const format = new Intl.DateTimeFormat(undefined, {
    ...(span > 365 * DAY && { year: "numeric" }),
    ...(span > DAY / 2 && { month: "short", day: "numeric" }),
    // Days are counted in UTC.
    ...(width < DAY
      ? { hour: "numeric", minute: "2-digit" }
      : { month: "short", day: "numeric", timeZone: "UTC" }),
  });
  return series.map(({ start }) => format.format(new Date(start)));
}

function leadingToTasks({ series, bucket_seconds }: Series): ChartConfiguration["options"] {
  return {
    onClick(_, [point]) {
      const since = point && series[point.index]?.start;
      if (!since) return;
      go(
        href("/tasks", {
          since,
          until: new Date(Date.parse(since) + bucket_seconds * 1000).toJSON(),
        }),
      );
    },
    onHover(_, points, { canvas }) {
      canvas.style.cursor = points.length ? "pointer" : "";
    },
  };
}
