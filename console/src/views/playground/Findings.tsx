import { Scale, TriangleAlert } from "lucide-preact";
import type { Verdict } from "~/api/types";
import { href, nodeHref } from "~/lib/router";
import { Badge, Prose, VerdictBadge } from "~/ui";

/** Why a verdict is what it is. `onlyFaults` leaves out the claims that are supported. */
export function Findings({ verdict, onlyFaults }: { verdict: Verdict; onlyFaults?: boolean }) {
  const claims = verdict.claims.filter((claim) => !onlyFaults || claim.verdict !== "supported");
  const { findings, notes, rules } = verdict;
  if (![claims, findings, notes, rules].some((list) => list.length))
    return <p class="muted">It makes no claim to check.</p>;
  return (
    <ul class="play-findings">
      {claims.map((claim, i) => (
        <li key={`claim-${i}`}>
          <VerdictBadge verdict={claim.verdict} />
          <div>
            <p dir="auto">{claim.text}</p>
            <small class="muted">
              <Prose text={claim.reason} />
              {claim.evidence.map((iri, n, all) => (
                <a key={iri} href={nodeHref(iri)}>
                  {all.length > 1 ? `Evidence ${n + 1}` : "Evidence"}
                </a>
              ))}
            </small>
          </div>
        </li>
      ))}
      {[...findings, ...notes].map((text, i) => (
        <li key={`finding-${i}`}>
          <Badge tone={i < findings.length ? "bad" : "neutral"} icon={TriangleAlert}>
            {i < findings.length ? "Finding" : "Not checked"}
          </Badge>
          <p>
            <Prose text={text} />
          </p>
        </li>
      ))}
      {rules.length > 0 && (
        <li>
          <Badge icon={Scale}>Rules fired</Badge>
          <p class="row">
            {rules.map((rule) => (
              <a key={rule} href={href("/rules", { rule })}>
                {rule}
              </a>
            ))}
          </p>
        </li>
      )}
    </ul>
  );
}
