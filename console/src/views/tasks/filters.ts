/** What the address asks of the list. The names are those of `GET /tasks`, and `days`. */
import { param, type Query, setParams } from "~/lib/router";

const NAMES = [
  ...["q", "status", "decision", "level", "source", "days"],
  ...["since", "until", "submitted_by", "awaiting", "caught"],
];

export const PERIODS = [
  { value: "1", label: "24 hours" },
  { value: "7", label: "7 days" },
  { value: "30", label: "30 days" },
];

export const INDEXING =
  "A large store is indexed once, when it is first served. That can take a minute.";

export const filters = (): Query =>
  Object.fromEntries(NAMES.map((name) => [name, param(name)]).filter(([, value]) => value));

export const clearFilters = () => setParams(Object.fromEntries(NAMES.map((name) => [name, null])));

/** For the server. A `days` that is no period is left out. */
export function asQuery({ days, ...rest }: Query): Query {
  const since = new Date(Date.now() - Number(days) * 86_400_000).toJSON();
  return { since, ...rest, form: "row" };
}
