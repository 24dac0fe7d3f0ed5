import { Frame as FrameIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { capitalised, counted, dateTime, money } from "~/lib/format";
import { Badge, Card, Code, Empty, Facts, Prose } from "~/ui";
import type { Frame, Overview } from "./types";

const ACCESS: Record<string, string> = {
  "no-tools": "Do has no tools.",
  "read-only": "Do may read the workspace, and not change it.",
  "read-write": "Do may read and change the workspace.",
};

export function Framing({ task }: { task: Overview }) {
  return (
    <>
      {task.frame ? (
        <Framed frame={task.frame} criteria={task.criteria} />
      ) : (
        <Empty icon={FrameIcon} title="There is no frame">
          {task.format
            ? "Only a task that Woodox runs is framed. Its goal is below."
            : "The supervisor writes it when the task begins."}
        </Empty>
      )}
      {task.plan.length > 0 && (
        <Card title="Plan" flush>
          <dl class="task-frame">
            {task.plan.map((text, i) => (
              <div key={i}>
                <dt>{i + 1}</dt>
                <dd class="wrap">{text}</dd>
              </div>
            ))}
          </dl>
        </Card>
      )}
      <Card title="As it was given">
        <Code text={task.goal} />
        <Facts facts={{ Workspace: task.workspace, "Imported from": task.source }} />
      </Card>
    </>
  );
}

function Framed({ frame, criteria }: { frame: Frame; criteria: Overview["criteria"] }) {
  const budgets = [
    counted(frame.maxSteps, "model call"),
    counted(frame.maxCycles, "cycle"),
    frame.maxTokens && counted(frame.maxTokens, "token"),
    frame.maxCost && money(frame.maxCost),
  ];
  const answers: Record<string, ComponentChildren[]> = {
    What: [frame.what, <small class="muted">Kind: {frame.goalKind}</small>, frame.brief],
    Why: criteria.map(({ text }) => <Prose text={text} />),
    Who: [ACCESS[frame.who] ?? frame.who, listed("session", frame.session ? [frame.session] : [])],
    When: [frame.when ? `By ${dateTime(frame.when)}` : "No deadline"],
    Where: [
      <code>{frame.where}</code>,
      listed("only in", frame.scope),
      listed("judges that it may edit", frame.mayEdit),
    ],
    How: [
      <Prose text={frame.how} />,
      listed("forbidden", frame.forbidden),
      ...(frame.constitution ?? []),
    ],
    "How much": [`At most ${budgets.filter(Boolean).join(", ")}`],
  };
  return (
    <Card
      title="5W2H"
      subtitle="Enforced by the runtime, not only prompted"
      actions={frame.frozen && <Badge>Frozen</Badge>}
      flush
    >
      <dl class="task-frame">
        {Object.entries(answers).map(([question, lines]) => (
          <div key={question}>
            <dt>{question}</dt>
            <dd class="wrap">{lines.map((line, i) => line && <p key={i}>{line}</p>)}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

const listed = (label: string, items: string[] = []) =>
  items.length > 0 && `${capitalised(label)}: ${items.join(", ")}`;
