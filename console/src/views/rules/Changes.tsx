import { Badge } from "~/ui";
import { differing, type Pair, type Part, type Rule } from "./types";

export function ChangeBadge({ pair: { before, after } }: { pair: Pair }) {
  if (!before) return <Badge tone="good">Added</Badge>;
  return after ? <Badge tone="info">Changed</Badge> : <Badge tone="bad">Removed</Badge>;
}

export function Changes({ pairs }: { pairs: readonly Pair[] }) {
  if (!pairs.length) return <p class="muted">No rule differs.</p>;
  return (
    <ul class="stack tight" aria-label="Changes">
      {pairs.map((pair) => (
        <li key={pair.key} class="rules-change">
          <div class="row">
            <b class="wrap">{(pair.after ?? pair.before)?.id}</b>
            <ChangeBadge pair={pair} />
          </div>
          {differing(pair)
            .filter((part) => part !== "id" || (pair.before && pair.after))
            .flatMap((part) => [
              <Side key={`-${part}`} rule={pair.before} part={part} as="del" />,
              <Side key={`+${part}`} rule={pair.after} part={part} as="ins" />,
            ])}
        </li>
      ))}
    </ul>
  );
}

function Side({ rule, part, as: Tag }: { rule?: Rule; part: Part; as: "del" | "ins" }) {
  if (!rule || rule[part] === "") return null;
  return (
    <Tag class={`mono wrap tone-${Tag === "del" ? "bad" : "good"}`}>
      {part === "line" ? rule.line : `${part}: ${rule[part]}`}
    </Tag>
  );
}
