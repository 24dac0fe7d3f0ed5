import type { ComponentChildren } from "preact";
import type { ClaimVerdict, Decision, Status } from "~/api/types";
import { dateTime } from "~/lib/format";
import { Code, DecisionBadge, Facts, StatusBadge, VerdictBadge } from "~/ui";
import type { Node } from "./neighbours";

const SHORT = 160;
// They repeat `createdAt`.
const REPEATS = ["startedAtTime", "generatedAtTime"];

/** A node's values. Its links are listed apart, and long texts get the whole width. */
export function Properties({ node }: { node: Node }) {
  const facts: Record<string, ComponentChildren> = {};
  const texts: [string, string][] = [];
  for (const [key, value] of Object.entries(node)) {
    const term = node["@context"][key];
    const datatype = typeof term === "object" ? term["@type"] : undefined;
    if (key.startsWith("@") || datatype === "@id" || REPEATS.includes(key)) continue;
    const text = [value].flat().join("\n");
    if (text.length > SHORT || text.includes("\n")) texts.push([key, text]);
    else facts[key] = datatype === "xsd:dateTime" ? dateTime(text) : shown(key, text);
  }
  return (
    <>
      <Facts facts={facts} />
      {texts.map(([key, text]) => (
        <div key={key} class="stack tight">
          <span class="muted">{key}</span>
          <Code text={text} />
        </div>
      ))}
    </>
  );
}

function shown(key: string, text: string): ComponentChildren {
  if (key === "status") return <StatusBadge status={text as Status} />;
  if (key === "verdict") return <VerdictBadge verdict={text as ClaimVerdict} />;
  return key === "decision" ? <DecisionBadge decision={text as Decision} /> : text;
}
