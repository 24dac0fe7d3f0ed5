import { useLoad } from "~/lib/load";
import { Button, Notice } from "~/ui";
import { Changes } from "./Changes";
import { rebase } from "./draft";
import { Author, versionsFrom } from "./History";
import { changesBetween, type Pair, type Version } from "./types";

/** Someone saved a version after the edits began. Saving waits until it has been seen. */
export function Overtaken(props: { base: number; current: Version; mine: readonly Pair[] }) {
  const { base, current, mine } = props;
  const { data: [old] = [] } = useLoad((signal) => versionsFrom(base, current, 1, signal), [base]);
  const theirs = old && changesBetween(old.rules, current.rules);
  const both = theirs?.filter(({ key }) => mine.some((pair) => pair.key === key)) ?? [];
  return (
    <Notice tone="warn">
      <div class="stack tight" role="status">
        <p>
          <b>The rules changed while you were editing.</b> You began on version {base}, and version{" "}
          {current.version} is in force. <Author version={current} />: “{current.reason}”
        </p>
        {theirs && <Changes pairs={theirs} />}
        {both.length > 0 && (
          <b>
            You changed {both.map(({ key }) => key).join(", ")} too. Yours would replace theirs,
            unless you revert it.
          </b>
        )}
        <div>
          <Button onClick={() => rebase(current)}>
            Keep my edits on version {current.version}
          </Button>
        </div>
      </div>
    </Notice>
  );
}
