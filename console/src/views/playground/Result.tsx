import { Waypoints } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { post } from "~/api/client";
import { may } from "~/api/session";
import type { Decision, Verdict } from "~/api/types";
import { capitalised, counted, idOf } from "~/lib/format";
import { nodeHref } from "~/lib/router";
import {
  Badge,
  Button,
  Card,
  Code,
  DECISIONS,
  DecisionBadge,
  SCORE_NAMES,
  Score,
  Thumbs,
} from "~/ui";
import { Answer } from "~/ui/Answer";
import { Findings } from "./Findings";
import type { Attempt, Checked, Fate, Guarded } from "./types";

const FATES: Record<Fate, { decision: Decision; words: string }> = {
  passed: { decision: "PASS", words: "Passed, and delivered" },
  unverified: { decision: "REWRITE", words: "Delivered as unverified: nothing settles it" },
  "sent-back": { decision: "REWRITE", words: "Sent back to the model" },
  blocked: { decision: "BLOCK", words: "Withheld from the user" },
};
const MEANINGS: Record<Decision, string> = {
  PASS: "It would be delivered",
  REWRITE: "It does not pass as it stands",
  BLOCK: "It would be withheld",
};

export const FateBadge = ({ status }: { status: Fate }) => (
  <Badge tone={DECISIONS[FATES[status].decision].tone}>{capitalised(status)}</Badge>
);

export function GuardedResult({
  answer,
  input,
  output,
  status,
  verdict,
  attempts,
  usage,
}: Guarded) {
  const earlier = attempts.slice(0, -1);
  const raw = attempts.at(-1)?.text ?? "";
  const after = earlier.length ? `, after ${counted(earlier.length, "rewrite")}` : "";
  const tokens = counted(usage.input_tokens + usage.output_tokens, "token");
  return (
    <>
      <Card
        title="Result"
        subtitle={`${counted(usage.model_calls, "model call")} · ${tokens}`}
        actions={<Actions key={answer} iri={answer} kind="answers" />}
      >
        <Ruling verdict={verdict} words={FATES[status].words + after} />
        <Part title="Prompt">
          <p class="wrap play-prompt" dir="auto">
            {input}
          </p>
        </Part>
        <Part title="What the user gets">
          <Answer text={output} claims={status === "blocked" ? [] : verdict.claims} />
        </Part>
        <Part title="Why">
          <Findings verdict={verdict} />
        </Part>
        <Part title={status === "blocked" ? "Raw answer, withheld" : "Raw answer"}>
          <Code text={raw} />
        </Part>
      </Card>
      {earlier.length > 0 && (
        <Card title="Rewrites" subtitle="Each try that was sent back, and what was wrong" flush>
          <ol class="rows play-tries">
            {earlier.map((attempt, i) => (
              <Try key={i} number={i + 1} {...attempt} />
            ))}
          </ol>
        </Card>
      )}
    </>
  );
}

export function CheckedResult({ iri, text, verdict }: Checked) {
  return (
    <Card
      title="Result"
      subtitle="Your own answer"
      actions={<Actions key={iri} iri={iri} kind="verdicts" />}
    >
      <Ruling verdict={verdict} words={MEANINGS[verdict.decision]} />
      <Part title="Answer">
        <Answer text={text} claims={verdict.claims} />
      </Part>
      <Part title="Why">
        <Findings verdict={verdict} />
      </Part>
    </Card>
  );
}

function Ruling({ verdict, words }: { verdict: Verdict; words: string }) {
  const { tone, icon: Icon } = DECISIONS[verdict.decision];
  return (
    <>
      <div class={`play-ruling tone-${tone}`} role="status">
        <Icon size={24} class="toned" />
        <div class="grow">
          <strong class="toned">{verdict.decision}</strong>
          <p>{words}</p>
        </div>
        <div class="numeric" title="The three scores, weighted">
          <strong>{verdict.hri.toFixed(2)}</strong>
          <p class="muted">
            HRI<span class="play-aside">, lower is better</span>
          </p>
        </div>
      </div>
      <div class="columns play-scores">
        {SCORE_NAMES.slice(1).map((name) => (
          <Score key={name} name={name} of={verdict} />
        ))}
      </div>
    </>
  );
}

function Try({ number, text, verdict }: Attempt & { number: number }) {
  const scores = SCORE_NAMES.map((name) => `${name.toUpperCase()} ${verdict[name].toFixed(2)}`);
  return (
    <li class="stack tight">
      <div class="row">
        <h3>Try {number}</h3>
        <DecisionBadge decision={verdict.decision} />
        <small class="muted">{scores.join(" · ")}</small>
      </div>
      <Answer text={text} claims={verdict.claims} />
      <Findings verdict={verdict} onlyFaults />
    </li>
  );
}

const Part = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <div class="play-part">
    <h3 class="play-label muted">{title}</h3>
    {children}
  </div>
);

function Actions({ iri, kind }: { iri: string; kind: "answers" | "verdicts" }) {
  const [given, setGiven] = useState<string>();
  const rate = (rating: string) =>
    post(`/${kind}/${idOf(iri)}/feedback`, { rating }).then(() => setGiven(rating));
  return (
    <>
      {may("run") && <Thumbs small given={given} onRate={rate} />}
      <Button
        small
        variant="ghost"
        icon={Waypoints}
        label="Open in the graph"
        href={nodeHref(iri)}
      />
    </>
  );
}
