import { compact, counted, money, number, percent } from "~/lib/format";
import { href } from "~/lib/router";
import { Stat } from "~/ui";
import { type Stats, sum, tasksHref } from "./stats";

export function Headlines({ stats }: { stats: Stats }) {
  const { totals, approvals_waiting: waiting } = stats;
  const [tasks, all] = [sum(stats.tasks), tasksHref(stats)];
  return (
    <div class="dashboard-headlines">
      <Stat
        label="Tasks"
        value={number(tasks)}
        note={
          tasks ? `${percent((stats.tasks.completed ?? 0) / tasks)} proven complete` : "None began"
        }
        href={all}
      />
      <Stat
        label="Mean HRI"
        value={totals.hri?.toFixed(2) ?? "–"}
        note={`over ${counted(totals.verdicts, "verdict")}`}
        href={all}
      />
      <Stat
        label="False claims caught"
        value={number(totals.claims.contradicted)}
        note={`of ${counted(sum(totals.claims), "claim")}`}
        tone={totals.claims.contradicted ? "bad" : undefined}
        href={tasksHref(stats, { caught: true })}
      />
      <Stat
        label="Tokens"
        value={compact(totals.input_tokens + totals.output_tokens)}
        note={`${compact(totals.input_tokens)} in, ${compact(totals.output_tokens)} out`}
        href={all}
      />
      <Stat
        label="Cost"
        value={money(totals.cost)}
        note={
          totals.cost === null && totals.model_calls
            ? "No price is known"
            : "Where a price is known"
        }
        href={all}
      />
      <Stat
        label="Approvals waiting"
        value={number(waiting)}
        note={waiting ? "Answer below" : "Nothing needs you"}
        tone={waiting ? "accent" : undefined}
        href={href("/tasks", { awaiting: true })}
      />
    </div>
  );
}
