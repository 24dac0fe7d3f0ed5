import { Check } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "~/api/client";
import { may } from "~/api/session";
import { number } from "~/lib/format";
import { useAction } from "~/lib/load";
import { href, nodeHref, taskHref } from "~/lib/router";
import { Button, Card, Code, FormDialog, Prose, TextField, Time, toast, toastError } from "~/ui";
import type { Approval, Stats } from "./stats";

const MOST = 5;
/** The server cuts a longer question short. */
const LONGEST = 1900;

export function Approvals({ stats: { approvals, approvals_waiting: count } }: { stats: Stats }) {
  if (!count) return null;
  const all = (
    <Button small variant="ghost" href={href("/tasks", { awaiting: true })}>
      All {number(count)}
    </Button>
  );
  return (
    <Card
      title="Waiting for approval"
      subtitle={!may("run") && "To answer, sign in with a token of the run scope."}
      actions={count > MOST && all}
      class="dashboard-approvals tone-accent"
      flush
    >
      <ul>
        {approvals.slice(0, MOST).map((approval) => (
          <Waiting key={approval.iri} {...approval} />
        ))}
      </ul>
    </Card>
  );
}

function Waiting({ task, goal, iri, question, reason, asked_at }: Approval) {
  const [denial, setDenial] = useState<string | null>(null);
  async function answer(action: "approve" | "deny", json?: object) {
    const path = `/tasks/${encodeURIComponent(task)}/${action}`;
    await request(path, { method: "POST", query: { question: iri }, json });
    toast(`${action === "approve" ? "Approved" : "Denied"}. The task goes on.`);
  }
  const approve = useAction(() => answer("approve"), toastError);
  return (
    <li class="dashboard-approval">
      <div>
        <a class="truncate" href={taskHref(task)}>
          <b>{goal}</b>
        </a>
        <small class="muted">
          <Time at={asked_at} /> · <Prose text={reason} />
        </small>
      </div>
      <div>
        <Code text={question} />
        {question.length > LONGEST && <a href={nodeHref(iri)}>Read all of it first</a>}
      </div>
      {may("run") && (
        <div class="row">
          <Button variant="danger" onClick={() => setDenial("")}>
            Deny
          </Button>
          <Button variant="primary" icon={Check} busy={approve.busy} onClick={approve.run}>
            Approve
          </Button>
        </div>
      )}
      {denial !== null && (
        <FormDialog
          title="Deny this call"
          submit="Deny"
          danger
          onSubmit={() => answer("deny", { reason: denial })}
          onClose={() => setDenial(null)}
        >
          <TextField
            label="Reason"
            hint="Optional. The agent is told, and goes on without the call."
            autoFocus
            value={denial}
            onValue={setDenial}
          />
        </FormDialog>
      )}
    </li>
  );
}
