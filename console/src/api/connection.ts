/** Whether the server can be reached. */
import { signal } from "@preact/signals";
import { reconnections } from "~/lib/load";

export const isConnected = signal(true);

export const pause = (ms: number) => new Promise((done) => setTimeout(done, ms));

/** Says so on the page, and asks after the server until it is back. */
export async function connectionLost(): Promise<void> {
  if (!isConnected.value) return;
  isConnected.value = false;
  for (let wait = 250; !isConnected.value; wait = Math.min(wait * 2, 4000)) {
    await pause(wait);
    isConnected.value = await fetch("health").then(
      (response) => response.ok,
      () => false,
    );
  }
  reconnections.value++;
}
