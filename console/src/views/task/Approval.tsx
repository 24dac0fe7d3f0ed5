import { Check, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { counted } from "~/lib/format";
import { useAction } from "~/lib/load";
import { Button, Code, FormDialog, Prose, TextArea, toastError } from "~/ui";
import { TaskLink } from "./links";
import { useSource } from "./source";
import type { Overview, Question } from "./types";

interface Props {
  task: Overview;
  question: Question;
  onDone: () => void;
}

/** Characters that draw nothing, or turn text around, could hide what a command does. */
const UNSEEN = /[\p{Cf}\u2028\u2029\r]/gu;
const spelled = (text: string) =>
  text.replace(UNSEEN, (found) => `⟨U+${found.codePointAt(0)?.toString(16).toUpperCase()}⟩`);

export function Approval({ task, question, onDone }: Props) {
  const { server } = useSource();
  const [reason, setReason] = useState<string>();
  const answer = async (verb: string, body?: object) =>
    server?.act(question.task, verb, body, { question: question.iri }).finally(onDone);
  const approve = useAction(() => answer("approve"), toastError);
  const text = spelled(question.text);
  const lines = text.split("\n").length;
  // Padding could push part of a command out of sight.
  const isLong = lines > 1 || text.length > 200;
  return (
    <section class="card task-approval tone-accent" aria-label="Approval">
      <div class="row">
        <div class="grow">
          <h2>
            {question.task === task.task ? (
              "The agent"
            ) : (
              <TaskLink task={question.task}>A part</TaskLink>
            )}{" "}
            asks to do this
            {isLong && ` (${counted(lines, "line")}, ${counted(text.length, "character")})`}
          </h2>
          <p class="muted wrap">
            <Prose text={question.reason} />
          </p>
        </div>
        {server?.mayAct() && !task.is_imported ? (
          <div class="row">
            <Button variant="danger" icon={X} onClick={() => setReason("")}>
              Deny
            </Button>
            <Button variant="primary" icon={Check} busy={approve.busy} onClick={approve.run}>
              Approve
            </Button>
          </div>
        ) : (
          server && <small class="muted">To answer, sign in with a token of the run scope.</small>
        )}
      </div>
      <Code text={text} />
      {reason !== undefined && (
        <FormDialog
          title="Deny this call"
          submit="Deny"
          danger
          onSubmit={() => answer("deny", { reason })}
          onClose={() => setReason(undefined)}
        >
          <Code text={text} />
          <TextArea
            label="Reason"
            hint="Optional. The agent reads it, and goes on."
            rows={2}
            value={reason}
            onValue={setReason}
            autoFocus
          />
        </FormDialog>
      )}
    </section>
  );
}
