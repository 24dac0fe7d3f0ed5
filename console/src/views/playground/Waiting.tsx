/** What stands in for a result: a slow model, or none. */
import { LoaderCircle, Unplug } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Button, Empty, Prose } from "~/ui";

const SLOW_SECONDS = 8;

export function Waiting({ onStop }: { onStop: () => void }) {
  const [began] = useState(Date.now);
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setSeconds(Math.round((Date.now() - began) / 1000)), 1000);
    return () => clearInterval(timer);
  }, [began]);
  return (
    <div class="state tone-info">
      <LoaderCircle size={20} class="spin" />
      <b>
        <span role="status">Waiting for the verdict</span>
        {seconds > 0 && ` · ${seconds} s`}
      </b>
      <p class="muted">
        {seconds < SLOW_SECONDS
          ? "An answer is shown only once it has been checked."
          : "A model on this machine is loaded on first use, and an answer may take four tries. If you stop waiting, it still joins the session's turns."}
      </p>
      <Button onClick={onStop}>Stop waiting</Button>
    </div>
  );
}

export function NoModel({ error, onCheck }: { error: Error; onCheck: () => void }) {
  return (
    <div role="alert">
      <Empty
        title="The model did not answer"
        icon={Unplug}
        action={<Button onClick={onCheck}>Check my own answer instead</Button>}
      >
        <Prose text={error.message} />
      </Empty>
    </div>
  );
}
