import "../shell/shell.css";
import "./report.css";
import { counted, dateTime } from "~/lib/format";
import { Brand } from "~/shell/Brand";
import { ThemeSwitch } from "~/shell/ThemeSwitch";
import { Notice } from "~/ui";
import type { Source } from "~/views/task/source";
import { TaskView } from "~/views/task/TaskView";
import { isUnderWay } from "~/views/task/useTask";
import type { Outline } from "./embedded";

export function Report({ outline, source }: { outline: Outline; source: Source }) {
  const { overview, shortened, written_at } = outline;
  const isUnfinished = isUnderWay(overview.status) || overview.status === "paused";
  const caveats = [
    isUnfinished && "The task had not ended when this was written. The page does not update.",
    shortened > 0 &&
      `To keep this file small, the middle of ${counted(shortened, "long text")} is left out, where you see […]. \`woodox export\` leaves nothing out.`,
  ];
  return (
    <div class="report">
      <header class="row">
        <Brand />
        <small class="grow truncate muted">Report, {dateTime(written_at)}</small>
        <ThemeSwitch />
      </header>
      <main>
        <div class="page report-caveats">
          {caveats.map((text) => text && <Notice key={text}>{text}</Notice>)}
        </div>
        <TaskView source={source} />
      </main>
    </div>
  );
}
