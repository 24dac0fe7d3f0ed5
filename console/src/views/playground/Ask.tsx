import { Play } from "lucide-preact";
import { may } from "~/api/session";
import { Button, Card, Form, Notice, Segmented, TextArea } from "~/ui";
import type { Asked } from "./types";

export type Mode = "ask" | "check";

interface Props {
  mode: Mode;
  onMode: (mode: Mode) => void;
  asked: Asked;
  onAsked: (asked: Asked) => void;
  busy: boolean;
  onRun: () => void;
}

const MODES = [
  { value: "ask", label: "Ask the model" },
  { value: "check", label: "Check my own answer" },
] as const;

export function Ask({ mode, onMode, asked, onAsked, busy, onRun }: Props) {
  const field = (name: keyof Asked) => ({
    value: asked[name],
    onValue: (value: string) => onAsked({ ...asked, [name]: value }),
  });
  return (
    <Card>
      <Form onSubmit={() => busy || !may("run") || onRun()}>
        <div>
          <Segmented label="Who answers" options={MODES} value={mode} onValue={onMode} />
        </div>
        <TextArea
          label="Prompt"
          rows={mode === "ask" ? 3 : 2}
          placeholder="What a user would ask"
          required={mode === "ask"}
          {...field("prompt")}
        />
        {mode === "check" && (
          <TextArea
            label="Answer"
            rows={3}
            placeholder="The text to check"
            required
            {...field("answer")}
          />
        )}
        <TextArea
          label="Evidence"
          rows={3}
          placeholder="Optional: what the answer must keep to"
          {...field("evidence")}
        />
        {!may("run") && <Notice>To run a prompt, sign in with a token of scope `run`.</Notice>}
        <div class="row">
          <Button type="submit" variant="primary" icon={Play} busy={busy} disabled={!may("run")}>
            Run
          </Button>
          <small class="muted">or Ctrl+Enter</small>
        </div>
      </Form>
    </Card>
  );
}
