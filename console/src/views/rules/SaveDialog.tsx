import { useState } from "preact/hooks";
import { send } from "~/api/client";
import { FormDialog, Notice, TextField } from "~/ui";
import { Changes } from "./Changes";
import { written } from "./draft";
import { inShort } from "./Impact";
import { isChanged, type Pair, type Replayed, type Version } from "./types";

interface Props {
  base: number;
  pairs: readonly Pair[];
  report?: Replayed;
  onSaved: (version: Version) => void;
  onClose: () => void;
}

export function SaveDialog({ base, pairs, report, onSaved, onClose }: Props) {
  const [reason, setReason] = useState("");
  const save = () => send<Version>("PUT", "/rules", { rules: written(pairs), reason, base });
  return (
    <FormDialog
      wide
      title={`Save as version ${base + 1}`}
      submit="Save"
      onSubmit={() => save().then(onSaved)}
      onClose={onClose}
    >
      <TextField
        label="Note"
        hint="Why the rules change. It is kept in the history, with your token's name."
        required
        autoFocus
        value={reason}
        onValue={setReason}
      />
      <Changes pairs={pairs.filter(isChanged)} />
      {report && <Notice tone={report.changed ? "warn" : "neutral"}>{inShort(report)}</Notice>}
    </FormDialog>
  );
}
