import { isConnected } from "~/api/connection";
import type { Resource } from "~/lib/load";
import { Button } from "./Button";
import { Notice } from "./states";
import { Prose } from "./text";

/** Why what is on show is not up to date. The shell tells of a lost connection. */
export function Stale({ resource: { data, error, reload } }: { resource: Resource<unknown> }) {
  if (!data || !error || !isConnected.value) return null;
  return (
    <Notice tone="bad">
      <div class="row">
        <span class="grow">
          What is shown is out of date. <Prose text={error.message} />
        </span>
        <Button small onClick={reload}>
          Try again
        </Button>
      </div>
    </Notice>
  );
}
