/** The first tab: how the run went, what it said, and what bears that out. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { idOf } from "~/lib/format";
import { param, setParams } from "~/lib/router";
import { Badge, Card, Notice, Prose, VerdictBadge } from "~/ui";
import { Answer } from "~/ui/Answer";
import type { Timeline } from "../rows";
import type { JudgedClaim, Overview } from "../types";
import { isUnderWay } from "../useTask";
import { Diagnosis } from "./Diagnosis";
import { EvidenceOf } from "./Evidence";
import { Topology } from "./Topology";

export function Proof({ task, timeline }: { task: Overview; timeline?: Timeline }) {
  const { claims = [], findings = [], notes = [] } = task.verdict ?? {};
  const asked = [...claims, ...task.caught].find(
    ({ id }) => idOf(id) === idOf(param("claim") ?? ""),
  );
  const chosen =
    asked ??
    claims.find(({ verdict }) => verdict === "contradicted") ??
    claims.find(({ criterion, span, evidence }) => (criterion || span) && evidence.length) ??
    claims[0];
  const pane = useRef<HTMLDivElement>(null);
  // On a narrow screen the evidence is below the answer.
  useLayoutEffect(() => asked && pane.current?.scrollIntoView({ block: "nearest" }), [asked?.id]);
  return (
    <>
      {[...new Set([...findings, ...task.warnings, ...notes])].map((text) => (
        <Notice key={text} tone={findings.includes(text) ? "warn" : "neutral"}>
          {text}
        </Notice>
      ))}
      <Topology task={task} timeline={timeline} />
      <div class={chosen ? "task-proof" : "stack"}>
        <div class="stack">
          <Diagnosis task={task} timeline={timeline} />
          <Said task={task} chosen={chosen} />
          <Criteria task={task} chosen={chosen} />
          {task.caught.length > 0 && (
            <Card title="False claims caught" subtitle="Before the last verdict" flush>
              <ul class="rows task-claims">
                {task.caught.map((claim) => (
                  <ClaimRow key={claim.id} claim={claim} chosen={chosen} />
                ))}
              </ul>
            </Card>
          )}
        </div>
        {chosen && (
          <div ref={pane} class="task-evidence">
            <EvidenceOf claim={chosen} timeline={timeline} />
          </div>
        )}
      </div>
    </>
  );
}

interface Props {
  task: Overview;
  chosen?: JudgedClaim;
}

const choose = (claim?: JudgedClaim) => claim && setParams({ claim: idOf(claim.id) });

function Criteria({ task, chosen }: Props) {
  if (!task.criteria.length) return null;
  const claims = task.verdict?.claims ?? [];
  // A question is proven by the claims of its answer, and its criterion has none of its own.
  const byAnswer =
    task.status === "completed" ? "Proven by the answer's claims" : "Judged by the answer's claims";
  return (
    <Card title="Criteria" subtitle="Check runs them itself" flush>
      <ul class="rows task-claims">
        {task.criteria.map(({ iri, text, method }) => {
          const claim = claims.find(({ criterion }) => criterion === iri);
          return claim ? (
            <ClaimRow key={iri} claim={claim} chosen={chosen} />
          ) : (
            <li key={iri}>
              <div>
                <span class="grow wrap">
                  <Prose text={text} />
                </span>
                <Badge>
                  {method === "answer" && task.verdict
                    ? byAnswer
                    : task.ended_at
                      ? "Not checked"
                      : "Not checked yet"}
                </Badge>
              </div>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}

function Said({ task, chosen }: Props) {
  const claims = task.verdict?.claims.filter(({ criterion }) => !criterion) ?? [];
  const isStale = isUnderWay(task.status);
  const others = claims.filter(({ span }) => isStale || !span);
  const answer = isStale ? "" : task.output;
  const isOver = !isStale && task.status !== "paused";
  const hint = claims.length ? "Choose a claim to see its evidence" : undefined;
  return (
    <Card title="Answer" subtitle={hint} flush>
      <div class="task-answer">
        {answer ? (
          <Answer
            text={answer}
            claims={claims}
            selected={chosen && claims.indexOf(chosen)}
            onSelect={(index) => choose(claims[index])}
          />
        ) : (
          <p class="muted">
            {isOver
              ? "It ended with no answer."
              : "The answer shows here once Check has judged it."}
          </p>
        )}
      </div>
      {others.length > 0 && (
        <>
          <h3 class="task-subhead">
            {task.status === "blocked"
              ? "Claims of the withheld answer"
              : task.format
                ? "Claims in its other messages"
                : "Claims that Check last judged"}
          </h3>
          <ul class="rows task-claims">
            {others.map((claim) => (
              <ClaimRow key={claim.id} claim={claim} chosen={chosen} />
            ))}
          </ul>
        </>
      )}
    </Card>
  );
}

function ClaimRow({ claim, chosen }: { claim: JudgedClaim; chosen?: JudgedClaim }) {
  return (
    <li>
      <button type="button" aria-pressed={claim === chosen} onClick={() => choose(claim)}>
        <span class="grow wrap">
          <Prose text={claim.text} />
          <small class="muted">
            <Prose text={claim.reason} />
          </small>
        </span>
        <VerdictBadge verdict={claim.verdict} />
      </button>
    </li>
  );
}
