import { Plus } from "lucide-preact";
import { page } from "~/api/client";
import { pause } from "~/api/connection";
import { useLive } from "~/api/live";
import { may } from "~/api/session";
import { useAction } from "~/lib/load";
import { hrefWith, param } from "~/lib/router";
import { Button, Card, Notice, TextField, Time } from "~/ui";
import { CodeEditor } from "~/ui/CodeEditor";
import { FateBadge } from "./Result";
import { editable, readState } from "./state";
import type { Fate } from "./types";

interface Props {
  id: string;
  onId: (id: string) => void;
  /** The state as typed, until it is saved. */
  edit: string | null;
  onEdit: (text: string | null) => void;
  onSave: () => Promise<unknown>;
  /** Goes up whenever the session may have moved on. */
  turn: number;
}

interface Listed {
  answer: string;
  input: string;
  status: Fate;
  created_at: string;
}

const NO_STATE = '{\n  "state": {}\n}';
const TYPING_PAUSE = 150;

export function Session({ id, onId, edit, onEdit, onSave, turn }: Props) {
  const { data, error } = useLive(
    async (signal) => {
      if (!id.trim()) return null;
      await pause(TYPING_PAUSE);
      const listing = page<Listed>("/answers", { session_id: id, limit: 20 }, signal);
      const [state, { items }] = await Promise.all([readState(id, signal), listing]);
      return { state, answers: items };
    },
    [id, turn],
    { keep: true },
  );
  const save = useAction(onSave);
  const saved = data ? editable(data.state) : NO_STATE;
  const updated = data?.state.time.last_update;
  const fresh = id && (
    <Button small icon={Plus} onClick={() => onId("")}>
      New session
    </Button>
  );
  return (
    <Card
      title="Session"
      subtitle={
        updated && (
          <>
            Updated <Time at={updated} />
          </>
        )
      }
      actions={fresh}
    >
      <TextField
        label="Session id"
        placeholder="Leave empty for a new one"
        value={id}
        onValue={onId}
        error={error?.message}
      />
      <div class="field">
        <b class="play-label">State</b>
        <CodeEditor
          label="State"
          language="json"
          height={160}
          value={edit ?? saved}
          onValue={may("run") ? (text) => onEdit(text === saved ? null : text) : undefined}
          onRun={save.run}
        />
        <small class="muted">Variables, jobs and rules that no answer may go against.</small>
      </div>
      {edit !== null && save.error && <Notice tone="bad">{save.error.message}</Notice>}
      {edit !== null && may("run") && (
        <div class="row">
          <Button small busy={save.busy} onClick={save.run}>
            Save state
          </Button>
          <Button small variant="ghost" onClick={() => onEdit(null)}>
            Revert
          </Button>
          <small class="muted">A run saves it too.</small>
        </div>
      )}
      {data && data.answers.length > 0 && <Turns answers={data.answers} />}
    </Card>
  );
}

function Turns({ answers }: { answers: Listed[] }) {
  return (
    <div class="field">
      <b class="play-label">Latest turns</b>
      <ul class="menu play-turns" aria-label="Latest turns">
        {answers.map(({ answer, input, status, created_at }) => (
          <li key={answer}>
            <a href={hrefWith({ answer })} aria-current={answer === param("answer")}>
              <span class="grow truncate">{input}</span>
              <FateBadge status={status} />
              <small class="muted">
                <Time at={created_at} />
              </small>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}
