import { Camera, FileText, type LucideIcon, Quote, ShieldCheck, Terminal } from "lucide-preact";
import { capitalised } from "~/lib/format";
import { useLoad } from "~/lib/load";
import { Badge, Card, Code, Loaded, Prose, VERDICTS, VerdictBadge } from "~/ui";
import { NodeLink, stepHref } from "../links";
import { isNumbered, rowOf, type Timeline } from "../rows";
import { useSource } from "../source";
import { Exit } from "../steps/Exit";
import type { Exhibit, JudgedClaim } from "../types";

const KINDS: Record<string, [label: string, icon: LucideIcon]> = {
  Evidence: ["Check's finding", ShieldCheck],
  FileVersion: ["File", FileText],
  Snapshot: ["Snapshot of the workspace", Camera],
  Task: ["The goal", Quote],
};
const OUTCOMES = { passed: "supported", failed: "contradicted", unknown: "unverifiable" } as const;

export function EvidenceOf({ claim, timeline }: { claim: JudgedClaim; timeline?: Timeline }) {
  const source = useSource();
  const evidence = useLoad(
    (signal) => source.evidence(claim.evidence, signal),
    [source, claim.evidence.join()],
  );
  return (
    <Card title="Evidence" actions={claim.id.startsWith("urn:") && <NodeLink iri={claim.id} />}>
      <blockquote class={`task-quote tone-${VERDICTS[claim.verdict].tone}`}>
        <p class="wrap" dir="auto">
          <Prose text={claim.text} />
        </p>
        <p class="muted wrap">
          <VerdictBadge verdict={claim.verdict} /> <Prose text={claim.reason} />
        </p>
      </blockquote>
      <Loaded resource={evidence}>
        {({ exhibits, is_cut }) => (
          <>
            {exhibits.map((each) => (
              <Shown key={each.iri} exhibit={each} said={claim.reason} timeline={timeline} />
            ))}
            {is_cut && <p class="muted">It cites more, which the graph holds.</p>}
            {!exhibits.length && (
              <p class="muted">
                No evidence is cited for this. The reason above is all that is known.
              </p>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Shown(props: { exhibit: Exhibit; said: string; timeline?: Timeline }) {
  const { kind, title, text, step, outcome, fresh, tool, by, exit, restored } = props.exhibit;
  const call = by === "check" ? "Check's own run" : `The agent's call of ${tool}`;
  const [label, Icon] = tool ? [call, Terminal] : (KINDS[kind] ?? [kind, Quote]);
  const row = props.timeline && rowOf(props.timeline, step);
  return (
    <div class="stack tight task-exhibit">
      <div class="row">
        <Icon size={14} class="muted" />
        <b class="wrap">{label}</b>
        {outcome && <Badge {...VERDICTS[OUTCOMES[outcome]]}>{capitalised(outcome)}</Badge>}
        {outcome && (
          <Badge tone={fresh ? "neutral" : "warn"}>
            {fresh ? "On the latest files" : "Files have changed since"}
          </Badge>
        )}
        {tool && <Exit exit={exit} />}
        {kind === "Snapshot" && <code>{title}</code>}
        {row && (
          <a class="task-far" href={stepHref(row.head.iri)}>
            {isNumbered(row) ? `Step ${row.step}` : "In the timeline"}
          </a>
        )}
      </div>
      {title && kind !== "Snapshot" && title !== props.said && (
        <p class={tool ? "mono wrap task-command" : "wrap"}>{title.slice(0, 2000)}</p>
      )}
      {restored && (
        <small class="muted wrap">Run in a copy, with these as they began: {restored}</small>
      )}
      {text && <Code text={text} />}
    </div>
  );
}
