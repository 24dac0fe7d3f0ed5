/** The stretch of the list that is in and near sight. No more than that is ever held. */
import { useMemo, useRef } from "preact/hooks";
import { page } from "~/api/client";
import { useLive } from "~/api/live";
import type { ClaimVerdict, Decision, Status } from "~/api/types";
import { type Query, queryString } from "~/lib/router";
import { asQuery } from "./filters";

export interface TaskRow {
  task: string;
  id: string;
  goal: string;
  status: Status;
  level: string;
  decision: Decision | null;
  hri: number | null;
  claims: Record<ClaimVerdict, number>;
  tokens: number;
  cost: number | null;
  created_at: string;
  source: string;
  submitted_by: string | null;
  awaits: object | null;
  is_queued: boolean;
}

export interface Stretch {
  /** The filters that it answers. */
  key: string;
  offset: number;
  rows: TaskRow[];
  total: number;
  /** See `VirtualList`. */
  drift: number;
}

/** How many rows are fetched on each side of those drawn. */
const BEYOND = 100;
const MOST_DRAWN = 800;
/** More is fetched when so few rows are left beyond those drawn. */
const MARGIN = 40;

/** Outlasts the view, so that Back from a task returns to the same place. */
let place = { key: "", top: 0, drawn: 0 };

export const statusOf = (row: TaskRow) => (row.is_queued ? "queued" : row.status);

export const rowAt = ({ rows, offset }: Stretch, index: number) => rows[index - offset];

export function useRows(filters: Query) {
  const key = queryString(filters);
  if (place.key !== key) place = { ...place, key, top: 0 };
  const load = useMemo(() => loader(key, asQuery(filters)), [key]);
  const resource = useLive(load, [key], { keep: true });
  const outgrown = useRef<Stretch>(null);
  function onRange(first: number, last: number, top: number) {
    if (resource.data?.key !== key) return;
    const { offset, rows, total } = resource.data;
    place.top = top;
    place.drawn = Math.min(last - first, MOST_DRAWN);
    const isShortAbove = Math.max(0, first - MARGIN) < offset;
    const isShortBelow = Math.min(total, first + place.drawn + MARGIN) > offset + rows.length;
    if (resource.error || outgrown.current === resource.data) return;
    if (!isShortAbove && !isShortBelow) return;
    // Once for each stretch: this is called at every frame until the next one comes.
    outgrown.current = resource.data;
    resource.reload();
  }
  return { resource, onRange, top: () => place.top };
}

function loader(key: string, query: Query) {
  let before: Stretch | undefined;
  return async (signal: AbortSignal): Promise<Stretch> => {
    async function ask(more: Query) {
      const { items, headers } = await page<TaskRow>("/tasks", { ...query, ...more }, signal);
      return { rows: items, total: Number(headers.get("X-Total-Count")) };
    }
    async function around(index: number): Promise<Stretch> {
      const offset = Math.max(0, index - BEYOND);
      return {
        key,
        offset,
        drift: 0,
        ...(await ask({ offset, limit: index - offset + place.drawn + BEYOND })),
      };
    }
    const { top } = place;
    let now = await around(top);
    if (before) {
      let moved = movement(before, now, top);
      const anchor = top && moved === undefined && rowAt(before, top);
      if (anchor) {
        // So much has changed that no row is in both. Count those that are newer.
        const index = (await ask({ since: anchor.created_at, limit: 1 })).total - 1;
        now = await around(index);
        moved = movement(before, now, top) ?? index - top;
      }
      now.drift = before.drift + (moved ?? 0);
      if (top) place.top += moved ?? 0;
      now.rows = keepingUnchanged(before.rows, now.rows);
    }
    before = now;
    return now;
  };
}

/** A row that is the same object is not drawn again. */
function keepingUnchanged(before: TaskRow[], now: TaskRow[]): TaskRow[] {
  const known = new Map(before.map((row) => [JSON.stringify(row), row]));
  return now.map((row) => known.get(JSON.stringify(row)) ?? row);
}

/** How far the row nearest to `top` has moved, of those that are in both. */
function movement(before: Stretch, now: Stretch, top: number): number | undefined {
  const places = new Map(now.rows.map(({ id }, i) => [id, now.offset + i]));
  let moved: number | undefined;
  for (const [i, { id }] of before.rows.entries()) {
    const [was, is] = [before.offset + i, places.get(id)];
    if (is === undefined) continue;
    moved = is - was;
    if (was >= top) break;
  }
  return moved;
}
