import { get, post } from "~/api/client";
import { onChange } from "~/api/live";
import { may } from "~/api/session";
import { idOf } from "~/lib/format";
import type { Source } from "./source";

const view = (kind: string, name: string) => `/views/${kind}/${encodeURIComponent(name)}`;

/** `id` names a task as every command does. */
export function served(id: string): Source {
  const task = view("tasks", id);
  return {
    overview: (signal) => get(task, {}, signal),
    timeline: (after, signal) => get(`${task}/timeline`, { after }, signal),
    changes: (signal) => get(`${task}/changes`, {}, signal),
    step: (iri, signal) => get(view("steps", iri), {}, signal),
    prompt: (iri, signal) => get(view("prompts", iri), {}, signal),
    evidence: (claim, signal) => get(view("evidence", claim), {}, signal),
    server: {
      watch: (whole, listener) => onChange(listener, { task: whole, every: 500 }),
      mayAct: () => may("run"),
      act: (iri, verb, body) => post(`/tasks/${encodeURIComponent(idOf(iri))}/${verb}`, body),
    },
  };
}
