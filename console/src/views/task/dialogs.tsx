import { useState } from "preact/hooks";
import { number } from "~/lib/format";
import { go, taskHref } from "~/lib/router";
import { FormDialog, Prose, TextArea, TextField, toast } from "~/ui";
import { spentBudget } from "./reason";
import type { Server } from "./source";
import type { Overview } from "./types";

interface Props {
  task: Overview;
  server: Server;
  onClose: () => void;
}

const BUDGETS = {
  max_steps: "Model calls",
  max_cycles: "Cycles",
  max_tokens: "Tokens",
  max_seconds: "Seconds",
  max_cost: "US dollars",
};

export function SteerDialog({ task, server, onClose }: Props) {
  const [text, setText] = useState("");
  async function steer() {
    await server.act(task.task, "steer", { text });
    toast("The agent will read it at its next step.");
  }
  return (
    <FormDialog title="Steer the task" submit="Send" onSubmit={steer} onClose={onClose}>
      <TextArea
        label="What should change"
        hint="These words stay in every later prompt."
        value={text}
        onValue={setText}
        required
        autoFocus
      />
    </FormDialog>
  );
}

export function CancelDialog({ task, server, onClose }: Props) {
  const cancel = () => server.act(task.task, "cancel");
  return (
    <FormDialog
      title="Cancel the task?"
      submit="Cancel the task"
      danger
      onSubmit={cancel}
      onClose={onClose}
    >
      <p>
        <Prose text="It stops for good. Its changes stay in the workspace, and `woodox undo` takes them out." />
      </p>
    </FormDialog>
  );
}

export function ResumeDialog({ task, server, onClose }: Props) {
  const { maxSteps, maxCycles, maxTokens, maxCost } = task.frame ?? {};
  const now: Record<string, number | undefined> = {
    max_steps: maxSteps,
    max_cycles: maxCycles,
    max_tokens: maxTokens,
    max_cost: maxCost,
  };
  const spent = spentBudget(task.reason);
  // The frame has the first budget, and the reason the one that ran out.
  const limit = Number(task.reason.match(/budget of \$?([\d,.]+)/)?.[1]?.replaceAll(",", ""));
  const [raised, setRaised] = useState<Record<string, string>>(
    spent && limit ? { [spent]: String(2 * limit) } : {},
  );
  function resume() {
    const given = Object.entries(raised).filter(([, value]) => value.trim());
    // What is no number goes as typed, so that the server can say what is wrong with it.
    const settings = given.map(([name, value]) => [name, Number(value) || value]);
    return server.act(task.task, "resume", { settings: Object.fromEntries(settings) });
  }
  return (
    <FormDialog title="Resume the task" submit="Resume" onSubmit={resume} onClose={onClose}>
      <p>It goes on where it stopped. Each budget is a total, with what is already used.</p>
      <div class="columns" style={{ "--least": "130px" }}>
        {Object.entries(BUDGETS).map(([name, label]) => (
          <TextField
            key={name}
            label={label}
            autoFocus={name === spent}
            hint={name === spent ? "This one is spent." : undefined}
            placeholder={now[name] === undefined ? "As it was" : String(now[name])}
            value={raised[name] ?? ""}
            onValue={(value) => setRaised({ ...raised, [name]: value })}
          />
        ))}
      </div>
    </FormDialog>
  );
}

export function ForkDialog({ task, server, onClose, at }: Props & { at?: number }) {
  const most = task.usage.model_calls;
  const [step, setStep] = useState(String(at ?? 0));
  async function fork() {
    const made = await server.act(task.task, "fork", { at: Number(step) });
    go(taskHref(made.task));
  }
  return (
    <FormDialog title="Fork the task" submit="Fork" onSubmit={fork} onClose={onClose}>
      <p>A new task keeps the first steps, and runs on from there in a copy of the workspace.</p>
      <TextField
        label="After step"
        hint={`From 0, a fresh start, to ${number(most)}.`}
        type="number"
        min={0}
        max={most}
        value={step}
        onValue={setStep}
        required
        autoFocus
      />
    </FormDialog>
  );
}
