import { get, post, request } from "~/api/client";
import { onChange } from "~/api/live";
import { may } from "~/api/session";
import { idOf } from "~/lib/format";
import { queryString } from "~/lib/router";
import type { Source } from "./source";

import type { Review } from "./types";

/** More than the server shows, and few enough for a URL. */
const MOST_CITED = 60;

const view = (kind: string, name: string) => `/views/${kind}/${encodeURIComponent(name)}`;

/** `id` names a task as every command does. */
export function served(id: string): Source {
  const task = view("tasks", id);
  return {
    overview: (signal) => get(task, {}, signal),
    timeline: (after, signal, limit) => get(`${task}/timeline`, { after, limit }, signal),
    changes: (signal) => get(`${task}/changes`, {}, signal),
    step: (iri, signal) => get(view("steps", iri), {}, signal),
    prompt: (iri, signal) => get(view("prompts", iri), {}, signal),
    evidence: (cited, signal) =>
      get("/views/evidence", { cited: cited.slice(0, MOST_CITED).join(" ") }, signal),
    async review(signal) {
      const of = `/tasks/${encodeURIComponent(id)}`;
      const [audit, diagnosis] = await Promise.all([
        get<Review["audit"]>(`${of}/audit`, {}, signal),
        get<Review["diagnosis"]>(`${of}/diagnosis`, {}, signal),
      ]);
      return { audit, diagnosis };
    },
    server: {
      watch: (whole, listener) => onChange(listener, { task: whole, every: 500 }),
      mayAct: () => may("run"),
      report: async () => (await request(`${task}/report`)).blob(),
      act: (iri, verb, body, query) =>
        post(`/tasks/${encodeURIComponent(idOf(iri))}/${verb}${queryString(query)}`, body),
    },
  };
}
