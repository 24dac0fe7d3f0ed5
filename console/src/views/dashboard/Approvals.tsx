import { request } from "~/api/client";
import { may } from "~/api/session";
import { number } from "~/lib/format";
import { href, nodeHref, taskHref } from "~/lib/router";
import {
  ApproveOrDeny,
  Button,
  Card,
  Code,
  NEEDS_RUN_SCOPE,
  Prose,
  spelled,
  Time,
  toast,
} from "~/ui";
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
      subtitle={!may("run") && NEEDS_RUN_SCOPE}
      actions={count > MOST && all}
      class="dashboard-approvals tone-accent"
      flush
    >
      <ul class="rows">
        {approvals.slice(0, MOST).map((approval) => (
          <Waiting key={approval.iri} {...approval} />
        ))}
      </ul>
    </Card>
  );
}

function Waiting({ task, goal, iri, question, reason, asked_at }: Approval) {
  async function answer(action: "approve" | "deny", json?: object) {
    const path = `/tasks/${encodeURIComponent(task)}/${action}`;
    await request(path, { method: "POST", query: { question: iri }, json });
    toast(`${action === "approve" ? "Approved" : "Denied"}. The task goes on.`);
  }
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
        <Code text={spelled(question)} />
        {question.length > LONGEST && <a href={nodeHref(iri)}>Read all of it first</a>}
      </div>
      {may("run") && <ApproveOrDeny call={question} onAnswer={answer} />}
    </li>
  );
}
