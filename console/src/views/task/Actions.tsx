import { Ban, Columns2, Download, GitFork, MessageSquare, Play, Waypoints } from "lucide-preact";
import { useState } from "preact/hooks";
import { caller } from "~/api/session";
import { download } from "~/lib/download";
import { idOf } from "~/lib/format";
import { useAction } from "~/lib/load";
import { href, nodeHref } from "~/lib/router";
import { Button, Thumbs, toastError } from "~/ui";
import { CancelDialog, ForkDialog, ResumeDialog, SteerDialog } from "./dialogs";
import { spentBudget } from "./reason";
import type { Server } from "./source";
import type { Overview } from "./types";
import { isUnderWay } from "./useTask";

const DIALOGS = {
  steer: SteerDialog,
  cancel: CancelDialog,
  resume: ResumeDialog,
  fork: ForkDialog,
};

interface Props {
  task: Overview;
  server: Server;
  onDone: () => void;
}

/** Only a whole task of our own can be directed. */
export const mayDirect = (task: Overview, server?: Server) =>
  Boolean(server?.mayAct()) && !task.is_imported && task.whole === task.task;

export function Actions({ task, server, onDone }: Props) {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const Open = open && DIALOGS[open];
  const isOurs = mayDirect(task, server);
  const canGoOn = isOurs && (isUnderWay(task.status) || task.resumable);
  const mine = task.feedback.findLast(({ by }) => by === caller.value?.name)?.rating;
  const rate = (rating: string) => server.act(task.task, "feedback", { rating }).then(onDone);
  const save = useAction(
    async () => download(`woodox-${idOf(task.task)}.html`, await server.report()),
    toastError,
  );
  const close = () => {
    setOpen(undefined);
    onDone();
  };
  return (
    <div class="row">
      {isOurs && task.resumable && !task.questions.length && (
        <Button variant="primary" icon={Play} onClick={() => setOpen("resume")}>
          {spentBudget(task.reason) ? "Resume with more budget" : "Resume"}
        </Button>
      )}
      {canGoOn && (
        <>
          <Button icon={MessageSquare} onClick={() => setOpen("steer")}>
            Steer
          </Button>
          <Button variant="danger" icon={Ban} onClick={() => setOpen("cancel")}>
            Cancel
          </Button>
        </>
      )}
      {isOurs && task.frame && (
        <Button icon={GitFork} onClick={() => setOpen("fork")}>
          Fork
        </Button>
      )}
      <Button icon={Columns2} href={href("/compare", { a: idOf(task.task) })}>
        Compare
      </Button>
      <Button
        icon={Download}
        title="Download this view as one HTML file, to share"
        busy={save.busy}
        onClick={save.run}
      >
        Report
      </Button>
      <Button icon={Waypoints} label="Open in the graph" href={nodeHref(task.task)} />
      {server.mayAct() && <Thumbs given={mine} onRate={rate} />}
      {Open && <Open task={task} server={server} onClose={close} />}
    </div>
  );
}
