/** The prompt's size at each step, and what it held at the chosen one. */
import type { ChartConfiguration } from "chart.js";
import { ChevronLeft, ChevronRight, MessagesSquare } from "lucide-preact";
import { useCallback } from "preact/hooks";
import { capitalised, compact, counted, idOf, number } from "~/lib/format";
import { useLoad } from "~/lib/load";
import { param, setParams } from "~/lib/router";
import { colour } from "~/lib/theme";
import { Badge, Button, Card, Code, Empty, Loaded } from "~/ui";

import { stepHref } from "../links";
import { type Row, rowOf, speakerOf, type Timeline } from "../rows";
import { useSource } from "../source";
import type { Message, Overview } from "../types";

const choose = (row?: Row) => row && setParams({ step: idOf(row.head.iri) }, { replace: true });

export function Prompts({ task, timeline }: { task: Overview; timeline: Timeline }) {
  const { replies } = timeline;
  const asked = rowOf(timeline, param("step"))?.step ?? 0;
  const place = Math.max(
    0,
    replies.findLastIndex(({ step }) => step <= asked),
  );
  const config = useCallback(() => chartOf(replies, place), [replies, place]);
  // The library is large, and no other tab needs it.
  const Chart = useLoad(() => import("~/ui/Chart"), []).data?.Chart;
  const chosen = replies[place];
  if (!chosen)
    return (
      <Empty icon={MessagesSquare} title="No model has been asked">
        Each model call shows here, with what was sent to it.
      </Empty>
    );
  const peak = replies.reduce((most, { head }) => Math.max(most, head.tokens ?? 0), 0);
  const isEstimated = replies.some(({ head }) => head.estimated && head.tokens);
  const sizes = `At most ${counted(peak, "token")}${isEstimated ? ", by estimate where the model gave no count" : ""}`;
  return (
    <>
      <Card
        title="Prompt size by step"
        subtitle={peak ? sizes : "This run records no token counts"}
      >
        {peak > 0 && (
          <div class="task-chart">
            {Chart && (
              <Chart label={`Prompt size by step. ${sizes}.`} height={150} config={config} />
            )}
          </div>
        )}
        <div class="row task-stepper">
          <Button
            icon={ChevronLeft}
            label="Earlier step"
            onClick={() => choose(replies[place - 1])}
          />
          <input
            class="grow"
            type="range"
            aria-label="Step"
            aria-valuetext={`Step ${chosen.step}`}
            max={replies.length - 1}
            value={place}
            onInput={(event) => choose(replies[event.currentTarget.valueAsNumber])}
          />
          <Button
            icon={ChevronRight}
            label="Later step"
            onClick={() => choose(replies[place + 1])}
          />
        </div>
      </Card>
      <Sent row={chosen} isImported={Boolean(task.format)} />
    </>
  );
}

function Sent({ row: { head, step }, isImported }: { row: Row; isImported: boolean }) {
  const source = useSource();
  const prompt = useLoad((signal) => source.prompt(head.iri, signal), [source, head.iri]);
  const size = head.tokens
    ? `, ${head.estimated ? "about " : ""}${counted(head.tokens, "token")}`
    : "";
  return (
    <Card
      title={`Prompt at step ${step}`}
      subtitle={`${speakerOf(head)}${size}`}
      actions={<a href={stepHref(head.iri)}>See the reply</a>}
      class="task-prompt"
    >
      <Loaded resource={prompt}>
        {({ messages, carried }) =>
          messages ? (
            <>
              <small class="muted">
                These are the messages as they were sent. The schemas of tools and replies count
                towards the tokens, and are not logged.
              </small>
              {messages.map((message, i) => (
                <Said
                  key={i}
                  message={message}
                  isNew={carried > 0 && i >= carried}
                  isOpen={i >= carried}
                />
              ))}
            </>
          ) : (
            <Empty icon={MessagesSquare} title="This prompt was not recorded">
              {isImported ? "A trace" : "An outside agent's record"} holds what was said, not what
              the agent chose to send. The timeline has the steps before this one.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

function Said({ message, isNew, isOpen }: { message: Message; isNew: boolean; isOpen: boolean }) {
  const text = [message.text, ...message.calls].filter(Boolean).join("\n");
  return (
    <details class="task-message" open={isOpen}>
      <summary>
        <b class="truncate">{capitalised(message.role)}</b>
        {isNew && <Badge tone="accent">New</Badge>}
        {message.holds_record && <Badge tone="info">Folded steps</Badge>}
        <span class="truncate grow muted">{text.slice(0, 200)}</span>
        <small class="muted numeric">{compact(text.length)} characters</small>
      </summary>
      <Code text={text} />
    </details>
  );
}

function chartOf(replies: Row[], place: number): ChartConfiguration {
  const data = replies.map(({ step, head }) => ({ x: step, y: head.tokens ?? 0 }));
  const [first, last] = [data[0]?.x, data.at(-1)?.x];
  return {
    type: "line",
    data: {
      datasets: [
        {
          label: "Chosen",
          data: data.slice(place, place + 1),
          pointRadius: 4,
          backgroundColor: colour("accent"),
          clip: false,
        },
        {
          label: "Tokens",
          data,
          fill: true,
          borderWidth: data.length > 500 ? 1 : undefined,
          borderColor: colour("series-1"),
          backgroundColor: colour("series-1", 0.12),
        },
      ],
    },
    options: {
      parsing: false,
      normalized: true,
      interaction: { mode: "nearest", axis: "x" },
      onClick: (_, found) => choose(replies[found.find((each) => each.datasetIndex)?.index ?? -1]),
      scales: {
        x: {
          type: "linear",
          min: first,
          max: last,
          grid: { display: false },
          ticks: { precision: 0 },
        },
        y: { beginAtZero: true, ticks: { maxTicksLimit: 4, callback: (value) => compact(+value) } },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          filter: (item) => item.datasetIndex === 1,
          callbacks: { title: ([item]) => item && `Step ${number(item.parsed.x ?? 0)}` },
        },
      },
    },
  };
}
