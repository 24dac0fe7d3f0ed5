/** The parts of a call that waits for a person's word. */
import { Check, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { useAction } from "~/lib/load";
import { Button } from "./Button";
import { FormDialog } from "./Dialog";
import { TextField } from "./fields";
import { Code } from "./text";
import { toastError } from "./toast";

export const NEEDS_RUN_SCOPE = "To answer, sign in with a token of the run scope.";

/** Characters that draw nothing, or turn text around, could hide what a command does. */
const UNSEEN = /[\p{Cf}\u2028\u2029\r]/gu;
export const spelled = (text: string) =>
  text.replace(UNSEEN, (found) => `⟨U+${found.codePointAt(0)?.toString(16).toUpperCase()}⟩`);

interface Props {
  call: string;
  onAnswer: (verb: "approve" | "deny", body?: object) => Promise<unknown>;
}

export function ApproveOrDeny({ call, onAnswer }: Props) {
  const [reason, setReason] = useState<string>();
  const approve = useAction(() => onAnswer("approve"), toastError);
  return (
    <div class="row">
      <Button variant="danger" icon={X} onClick={() => setReason("")}>
        Deny
      </Button>
      <Button variant="primary" icon={Check} busy={approve.busy} onClick={approve.run}>
        Approve
      </Button>
      {reason !== undefined && (
        <FormDialog
          title="Deny this call"
          submit="Deny"
          danger
          onSubmit={() => onAnswer("deny", { reason })}
          onClose={() => setReason(undefined)}
        >
          <Code text={spelled(call)} />
          <TextField
            label="Reason"
            hint="Optional. The agent reads it, and goes on without the call."
            value={reason}
            onValue={setReason}
            autoFocus
          />
        </FormDialog>
      )}
    </div>
  );
}
