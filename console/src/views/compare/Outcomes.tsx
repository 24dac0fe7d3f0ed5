/** How each run ended, what it used, and what it said. */
import type { ComponentChildren } from "preact";
import type { ClaimVerdict } from "~/api/types";
import { duration, idOf, money, number } from "~/lib/format";
import { go, taskHref } from "~/lib/router";
import { Card, DecisionBadge, Prose, SCORE_NAMES, SCORES, type ScoreName, StatusBadge } from "~/ui";
import { Answer } from "~/ui/Answer";
import { withoutFlags } from "../task/reason";
import type { Overview } from "../task/types";
import { isUnderWay } from "../task/useTask";
import { Mark } from "./Mark";
import { type Runs, SIDES } from "./runs";

interface Figure {
  name: string;
  of: (task: Overview) => number | null | undefined;
  shown?: (value: number) => string;
  /** More of it is worse. Other figures are only different. */
  isRisk?: boolean;
}

const score = (name: ScoreName): Figure => ({
  name: SCORES[name].label,
  of: ({ verdict }) => verdict && Number(verdict[name].toFixed(2)),
  shown: (value) => value.toFixed(2),
  isRisk: true,
});
const claims = (kind: ClaimVerdict): Figure => ({
  name: `Claims ${kind}`,
  of: ({ verdict }) => verdict?.claims.filter((c) => !c.criterion && c.verdict === kind).length,
  isRisk: kind === "contradicted",
});
const JUDGED = [
  ...SCORE_NAMES.map(score),
  ...(["supported", "contradicted", "unverifiable"] as const).map(claims),
];
const USAGE: Figure[] = [
  { name: "Model calls", of: ({ usage }) => usage.model_calls },
  { name: "Tool calls", of: ({ usage }) => usage.tool_calls },
  { name: "Tokens in", of: ({ usage }) => usage.input_tokens || null },
  { name: "Tokens out", of: ({ usage }) => usage.output_tokens || null },
  { name: "Cost", of: ({ cost }) => cost, shown: money },
  {
    name: "Time",
    of: ({ status, created_at, ended_at }) =>
      ended_at && !isUnderWay(status)
        ? (Date.parse(ended_at) - Date.parse(created_at)) / 1000
        : null,
    shown: duration,
  },
  { name: "Cycles", of: ({ format, verdict }) => (format ? null : verdict?.cycle) },
];

export function Outcomes({ runs }: { runs: Runs }) {
  return (
    <>
      <div class="compare-sides">
        {SIDES.map((side) => (
          <Ending key={side} name={side.toUpperCase()} task={runs[side].task} />
        ))}
      </div>
      <div class="compare-sides compare-top">
        <Figures title="Scores and claims" figures={JUDGED} runs={runs} />
        <Figures title="Usage" figures={USAGE} runs={runs} />
      </div>
    </>
  );
}

function Ending({ name, task }: { name: string; task: Overview }) {
  const { claims = [], decision } = task.verdict ?? {};
  const toEvidence = (index: number) =>
    go(taskHref(task.task, { claim: idOf(claims[index]?.id ?? "") }));
  const badges = (
    <>
      <StatusBadge status={task.status} />
      {decision && <DecisionBadge decision={decision} />}
    </>
  );
  return (
    <Card title={`Answer of ${name}`} actions={badges}>
      <div class="scroller grow compare-answer" tabIndex={0}>
        {task.output ? (
          <Answer text={task.output} claims={claims} onSelect={toEvidence} />
        ) : (
          <p class="muted">
            {isUnderWay(task.status) ? "It has not answered yet." : "It gave none."}
          </p>
        )}
      </div>
      {task.reason && (
        <p
          class="muted wrap task-reason compare-reason"
          tabIndex={task.reason.length > 200 ? 0 : undefined}
        >
          <Prose text={withoutFlags(task.reason)} />
        </p>
      )}
    </Card>
  );
}

function Figures({ title, figures, runs }: { title: string; figures: Figure[]; runs: Runs }) {
  return (
    <Card flush>
      <table class="table compare-figures" aria-label={title}>
        <thead>
          <tr>
            <th scope="col">{title}</th>
            {SIDES.map((side) => (
              <th key={side} scope="col" class="numeric">
                <Mark side={side} />
              </th>
            ))}
            <th scope="col" class="numeric">
              B − A
            </th>
          </tr>
        </thead>
        <tbody>
          {figures.map(({ name, of, shown = number, isRisk }) => {
            const [a, b] = SIDES.map((side) => of(runs[side].task));
            const more = a == null || b == null ? 0 : b - a;
            const tone = isRisk ? `toned tone-${more > 0 ? "bad" : "good"}` : "muted";
            const cell = (value: typeof a): ComponentChildren =>
              value == null ? "–" : shown(value);
            return (
              <tr key={name}>
                <td>{name}</td>
                <td class="numeric">{cell(a)}</td>
                <td class="numeric">{cell(b)}</td>
                <td class="numeric">
                  {more !== 0 && (
                    <span class={tone}>{`${more > 0 ? "+" : "−"}${shown(Math.abs(more))}`}</span>
                  )}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </Card>
  );
}
