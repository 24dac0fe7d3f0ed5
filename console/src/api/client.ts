/** Requests to the server, with the token. Each failure is a `Problem` fit to show. */
import { type Query, queryString } from "~/lib/router";
import { connectionLost } from "./connection";
import { signOut, token } from "./session";

const PROBLEM = "application/problem+json";

export class Problem extends Error {
  constructor(
    /** 0 when the server could not be reached. */
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

export interface Options {
  method?: string;
  query?: Query;
  json?: unknown;
  body?: BodyInit;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export async function request(path: string, options: Options = {}): Promise<Response> {
  const { query, json, ...rest } = options;
  const sent = token.peek();
  const headers: Record<string, string> = {
    Authorization: `Bearer ${sent}`,
    // A browser logs each 4xx as an error of the page, even for a typing slip in a query.
    Prefer: "quiet-problems",
    ...rest.headers,
  };
  if (json !== undefined) headers["Content-Type"] = "application/json";
  const body = json === undefined ? rest.body : JSON.stringify(json);
  // Relative, so that the console works under a proxy's prefix.
  const url = `.${path}${queryString(query)}`;
  const response = await fetch(url, { ...rest, headers, body }).catch((error) => {
    if (rest.signal?.aborted) throw error;
    void connectionLost();
    throw new Problem(0, "The server cannot be reached. Check that `woodox serve` is running.");
  });
  if (response.ok && response.headers.get("Content-Type") !== PROBLEM) return response;
  const { detail, status = response.status } = (await response.json().catch(() => null)) ?? {};
  const words = typeof detail === "string" ? detail : `The server answered ${status}.`;
  if (status === 401 && sent === token.peek()) signOut(words);
  throw new Problem(status, words);
}

export const get = async <T>(path: string, query?: Query, signal?: AbortSignal): Promise<T> =>
  (await request(path, { query, signal })).json();

export async function send<T>(method: string, path: string, json?: unknown): Promise<T> {
  const response = await request(path, { method, json });
  return response.status === 204 ? (undefined as T) : response.json();
}

export const post = <T>(path: string, json: unknown = {}) => send<T>("POST", path, json);

/** One page of a list, and the cursor of the next. */
export async function page<T>(path: string, query?: Query, signal?: AbortSignal) {
  const response = await request(path, { query, signal });
  const next = response.headers.get("Link")?.match(/<([^>]*)>;\s*rel="next"/)?.[1];
  const cursor = next ? new URL(next, location.href).searchParams.get("cursor") : null;
  return { items: (await response.json()) as T[], cursor, headers: response.headers };
}
