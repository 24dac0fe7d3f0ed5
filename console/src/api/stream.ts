/** Server-sent events over `fetch`, since `EventSource` cannot send a token. */
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { Problem, request } from "./client";
import { connectionLost, isConnected, pause } from "./connection";

interface Watcher {
  onEvent: (event: EventSourceMessage) => void;
  onOpen?: () => void;
  signal: AbortSignal;
}

/** Goes on from the last event after a break. Ends with status 204, a refusal or `signal`. */
export async function stream(path: string, { onEvent, onOpen, signal }: Watcher): Promise<void> {
  const headers: Record<string, string> = { Accept: "text/event-stream" };
  while (!signal.aborted) {
    const parser = createParser({
      onEvent(event) {
        if (event.id) headers["Last-Event-ID"] = event.id;
        onEvent(event);
      },
    });
    let wait = 500;
    try {
      const { body, status } = await request(path, { headers, signal });
      if (status === 204) return;
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      onOpen?.();
      for (let got = await reader?.read(); got?.value; got = await reader?.read()) {
        parser.feed(got.value);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Problem)) void connectionLost();
      else if (error.status === 429 || error.status >= 500) wait = 3000;
      else if (error.status) return;
    }
    do await pause(wait);
    while (!isConnected.peek() && !signal.aborted);
  }
}
