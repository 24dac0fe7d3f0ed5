import {
  ArcElement,
  BarController,
  BarElement,
  CategoryScale,
  type ChartConfiguration,
  Chart as ChartJs,
  DoughnutController,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import { colour, fontFamily, isDark } from "~/lib/theme";

ChartJs.register(
  ArcElement,
  BarController,
  BarElement,
  CategoryScale,
  DoughnutController,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
);

interface Props {
  /** What the chart shows, in words, for those who cannot see it. */
  label: string;
  height?: number;
  /** A function, so that `colour("series-1")` in it is read again when the theme changes. */
  config: () => ChartConfiguration;
}

/** Chart.js in the console's look. It is updated in place at each render. */
export function Chart({ label, height = 220, config }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const drawn = useRef<{ chart: ChartJs; look: string } | null>(null);
  const dark = isDark.value;
  useEffect(() => {
    const made = config();
    const look = `${made.type} ${dark}`;
    if (drawn.current?.look === look) {
      update(drawn.current.chart, made);
    } else if (canvas.current) {
      drawn.current?.chart.destroy();
      applyTheme();
      drawn.current = { chart: new ChartJs(canvas.current, made), look };
    }
  }, [config, dark]);
  useEffect(() => () => drawn.current?.chart.destroy(), []);
  return (
    <div class="chart" style={{ height: `${height}px` }} role="img" aria-label={label}>
      <canvas ref={canvas} />
    </div>
  );
}

/** A series that was hidden by a click on the legend stays so. */
function update(chart: ChartJs, { data, options = {} }: ChartConfiguration): void {
  const hidden = chart.data.datasets.filter((_, i) => !chart.isDatasetVisible(i));
  for (const series of data.datasets) {
    if (hidden.some(({ label }) => label === series.label)) series.hidden = true;
  }
  Object.assign(chart, { data, options }).update();
}

function applyTheme(): void {
  const { defaults } = ChartJs;
  const [line, text, muted] = ["line", "text", "muted"].map((token) => colour(token));
  Object.assign(defaults, { animation: false, maintainAspectRatio: false, color: muted });
  defaults.set("font", { family: fontFamily(), size: 11 });
  defaults.set("interaction", { mode: "index", intersect: false });
  defaults.set("elements", {
    line: { borderWidth: 1.75 },
    point: { radius: 0, hoverRadius: 4 },
    bar: { borderRadius: 2 },
  });
  defaults.set("datasets.bar", { maxBarThickness: 28 });
  defaults.set("scale", {
    grid: { color: line, tickLength: 0 },
    border: { display: false },
    ticks: { padding: 8, maxRotation: 0, maxTicksLimit: 7, autoSkipPadding: 16 },
  });
  defaults.set("scales.category", { grid: { display: false } });
  defaults.set("plugins.legend", {
    position: "bottom",
    align: "start",
    labels: { boxWidth: 8, boxHeight: 8 },
  });
  defaults.set("plugins.tooltip", {
    backgroundColor: colour("surface"),
    borderColor: colour("line-strong"),
    borderWidth: 1,
    titleColor: text,
    bodyColor: text,
    padding: 10,
    boxWidth: 8,
    boxHeight: 8,
    boxPadding: 4,
  });
}
