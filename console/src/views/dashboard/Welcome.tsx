import { Rocket } from "lucide-preact";
import { may } from "~/api/session";
import { hrefWith } from "~/lib/router";
import { Button, Card, CopyButton, Empty } from "~/ui";

const WAYS = [
  {
    title: "Run a task",
    words: "It is completed only when its checks prove it.",
    command: 'woodox run "Fix the failing test"',
  },
  {
    title: "Import other agents' runs",
    words: "Claude Code, Codex, OpenTelemetry and more.",
    command: "woodox import ~/.claude/projects",
  },
  {
    title: "Verify an answer",
    words: "Each claim is held against the evidence that you give.",
    command: 'woodox verify text "…" --evidence FILE',
  },
];

export function Welcome() {
  const start = may("run") && <Button href={hrefWith({ new: 1 })}>Start your first task</Button>;
  return (
    <>
      <Card>
        <Empty title="Nothing has run here yet" icon={Rocket} action={start}>
          This page fills as tasks run: what was proven, which claims were false, and what it cost.
          You can also begin from a terminal, in the folder that this server serves.
        </Empty>
      </Card>
      <div class="columns">
        {WAYS.map(({ title, words, command }) => (
          <Card key={title} title={title}>
            <p class="muted grow">{words}</p>
            <div class="code dashboard-command">
              <span class="mono grow">{command}</span>
              <CopyButton text={command} label={`Copy: ${command}`} />
            </div>
          </Card>
        ))}
      </div>
    </>
  );
}
