import { Plus } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import { request } from "~/api/client";
import { caller, may } from "~/api/session";
import { LEVELS } from "~/lib/levels";
import { useAction } from "~/lib/load";
import { go, hrefWith, param, setParams, taskHref } from "~/lib/router";
import { Button, Dialog, Form, Notice, Select, TextArea, TextField } from "~/ui";

const LEVEL_CHOICES = [
  { value: "", label: "Automatic" },
  ...Object.entries(LEVELS).map(([value, what]) => ({ value, label: `${value} · ${what}` })),
];

/** A refusal is a sentence, and names its field before it quotes anything. */
const FIELD = /\b(goal|level|check|workspace|task in)/;
const fieldOf = ({ message }: Error) => message.match(FIELD)?.[1]?.replace("task in", "workspace");

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const NewTaskButton = () =>
  may("run") ? (
    <Button variant="primary" icon={Plus} onClick={() => go(hrefWith({ new: 1 }))}>
      New task
    </Button>
  ) : null;

/** Open while the address has `new`. What was typed is still there if it is opened again. */
export function NewTask() {
  const roots = caller.value?.roots ?? [];
  const [draft, setDraft] = useState({ goal: "", root: "", workspace: "", level: "", check: "" });
  const root = draft.root || roots[0] || "";
  const folder = draft.workspace.trim();
  const order = {
    goal: draft.goal,
    workspace: folder.startsWith("/") ? folder : [root, folder].filter(Boolean).join("/"),
    level: draft.level || null,
    checks: draft.check.split("\n").filter((line) => line.trim()),
  };
  // The same order again, as after a lost reply, is the same task.
  const key = useMemo(newKey, [draft]);
  const start = useAction(async () => {
    const options = { method: "POST", json: order, headers: { "Idempotency-Key": key } };
    const { task } = await (await request("/tasks", options)).json();
    close();
    go(taskHref(task));
  });
  const faulty = start.error && fieldOf(start.error);
  const field = (name: keyof typeof draft) => ({
    value: draft[name],
    onValue: (value: string) => setDraft((old) => ({ ...old, [name]: value })),
    error: name === faulty ? start.error?.message : undefined,
  });
  if (!param("new") || !may("run")) return null;
  return (
    <Dialog title="New task" onClose={close}>
      <Form onSubmit={() => start.busy || start.run()}>
        <TextArea
          label="Goal"
          placeholder="Fix the failing test in tests/test_parser.py"
          autoFocus
          required
          {...field("goal")}
        />
        {roots.length > 1 && (
          <Select
            label="Root"
            options={roots.map((value) => ({ value, label: value }))}
            {...field("root")}
            value={root}
          />
        )}
        <TextField
          label="Workspace"
          hint={`A folder under \`${root}\`. If empty, that folder itself.`}
          {...field("workspace")}
        />
        <Select label="Level" options={LEVEL_CHOICES} {...field("level")} />
        <TextArea
          label="Checks"
          rows={3}
          placeholder="pytest -q"
          hint="Commands that must exit 0, one to a line. If empty, the workspace's own tests."
          {...field("check")}
        />
        {start.error && !faulty && <Notice tone="bad">{start.error.message}</Notice>}
        <div class="form-actions">
          <Button variant="ghost" onClick={close}>
            Back
          </Button>
          <Button type="submit" variant="primary" busy={start.busy}>
            Start task
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

const close = () => setParams({ new: null }, { replace: true });
