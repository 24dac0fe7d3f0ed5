import { Scale, TriangleAlert } from "lucide-preact";
import type { Verdict } from "~/api/types";
import { href, nodeHref } from "~/lib/router";
import { Badge, Prose, VerdictBadge } from "~/ui";

const GRAVEST_FIRST = ["contradicted", "unverifiable", "supported"];

/** Why a verdict is what it is. `onlyFaults` leaves out the claims that are supported. */
export function Findings({ verdict, onlyFaults }: { verdict: Verdict; onlyFaults?: boolean }) {
  const claims = GRAVEST_FIRST.filter((kind) => !onlyFaults || kind !== "supported").flatMap(
    (kind) => verdict.claims.filter((claim) => claim.verdict === kind),
  );
  const { notes, rules } = verdict;
  const said = new Set(claims.map(({ text, reason }) => `"${text}": ${reason}`));
  const findings = verdict.findings.filter((finding) => !said.has(finding));
  if (![claims, findings, notes, rules].some((list) => list.length))
    return <p class="muted">It makes no claim to check.</p>;
  return (
    <ul class="play-findings">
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
