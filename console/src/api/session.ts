/** The token, and whom the server takes it for. */
import { signal } from "@preact/signals";
import { go } from "~/lib/router";
import { recall, remember } from "~/lib/storage";
import type { Caller, Scope } from "./types";

const IN_LINK = /[#?&]token=([^&#]*)/;
const SCOPES: Scope[] = ["read", "run", "admin"];

export const token = signal(recall("token"));
export const caller = signal<Caller | null>(null);
/** Why the last token was dropped, for the sign-in screen. */
export const refusal = signal("");

export const may = (needed: Scope) =>
  caller.value !== null && SCOPES.indexOf(caller.value.scope) >= SCOPES.indexOf(needed);

/** Takes a token, or the whole link that holds one. */
export function signIn(given: string): void {
  const text = given.trim();
  const linked = text.match(IN_LINK)?.[1];
  const found = linked ? new URLSearchParams(`t=${linked.replaceAll("+", "%2B")}`).get("t") : text;
  if (found && /^[ -~]+$/.test(found)) use(found, "");
  else use(null, "That is not a token. Paste the link that `woodox serve` printed.");
}

export const signOut = (why = "") => use(null, why);

function use(next: string | null, why: string): void {
  remember("token", next);
  if (next !== token.value) caller.value = null;
  refusal.value = why;
  token.value = next;
}

/** The entry of the history is replaced, so Back never shows the token. */
function takeFromAddress(): void {
  if (!IN_LINK.test(location.href)) return;
  signIn(location.href);
  const route = location.hash.replace(/(?<=[#?&])token=[^&]*&?/g, "").replace(/[?&]$/, "");
  history.replaceState(null, "", location.pathname);
  go(route.startsWith("#/") ? route : "#/", { replace: true });
}

takeFromAddress();
addEventListener("hashchange", takeFromAddress);
