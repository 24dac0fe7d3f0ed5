import { counted } from "~/lib/format";
import { ApproveOrDeny, Code, NEEDS_RUN_SCOPE, Prose, spelled } from "~/ui";
import { TaskLink } from "./links";
import { useSource } from "./source";
import type { Overview, Question } from "./types";

interface Props {
  task: Overview;
  question: Question;
  onDone: () => void;
}

export function Approval({ task, question, onDone }: Props) {
  const { server } = useSource();
  const answer = async (verb: string, body?: object) =>
    server?.act(question.task, verb, body, { question: question.iri }).finally(onDone);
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
          <ApproveOrDeny call={question.text} onAnswer={answer} />
        ) : (
          server && <small class="muted">{NEEDS_RUN_SCOPE}</small>
        )}
      </div>
      <Code text={text} />
    </section>
  );
}
