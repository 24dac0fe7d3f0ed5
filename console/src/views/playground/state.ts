/** A session's state, as the JSON that a person edits. */
import { get, send } from "~/api/client";

export interface SessionState {
  time: { start: string | null; last_update: string | null };
  state: object;
  process: object[];
  rules: object[];
}

const path = (session: string) => `/sessions/${encodeURIComponent(session)}`;

export const readState = (session: string, signal?: AbortSignal) =>
  get<SessionState>(path(session), { or_empty: true }, signal);

export const asText = (given: object) => JSON.stringify(given, null, 2);

/** Less its time, which the server keeps, and its empty parts. */
export function editable({ state, process, rules }: SessionState): string {
  const parts = Object.entries({ process, rules }).filter(([, items]) => items.length);
  return asText({ state, ...Object.fromEntries(parts) });
}

export const newSession = () =>
  `play-${crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36)}`;

export async function saveState(session: string, text: string): Promise<void> {
  const given = parsed(text);
  const { time } = await readState(session);
  await send("PUT", path(session), { time, ...given });
}

function parsed(text: string): object {
  let given: unknown;
  try {
    given = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new Error(`The session's state is not valid JSON: ${(error as Error).message}.`);
  }
  if (given && typeof given === "object" && !Array.isArray(given)) return given;
  throw new Error('The session\'s state must be an object, such as `{"logged_in": true}`.');
}
