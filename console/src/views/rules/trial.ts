/** The server reads the edited rules, and replays history under them. */
import { Problem, request } from "~/api/client";
import { pause } from "~/api/connection";
import { capitalised } from "~/lib/format";
import { useLoad } from "~/lib/load";
import { written } from "./draft";
import { isChanged, PARTS, type Pair, type Part, type Replayed } from "./types";

export interface Fault {
  key: string;
  part: Part;
  message: string;
}

export interface Trial {
  report?: Replayed;
  fault?: Fault;
}

const TYPING_PAUSE = 450;
const AS_YOU_TYPE = 1000;

export function useTrial(pairs: readonly Pair[], version: number, isThorough: boolean) {
  const json = { rules: written(pairs), last: isThorough ? undefined : AS_YOU_TYPE };
  async function load(signal: AbortSignal): Promise<Trial> {
    if (!pairs.some(isChanged)) return {};
    await pause(TYPING_PAUSE);
    try {
      const response = await request("/rules/test", { method: "POST", json, signal });
      return { report: await response.json() };
    } catch (error) {
      const fault = error instanceof Problem && placed(error.message, pairs);
      if (fault) return { fault };
      throw error;
    }
  }
  return useLoad(load, [JSON.stringify(json), version], { keep: true });
}

/** From "Rule 2 (x) is wrong at `priority`: …" or "Rule 2 (x) needs …". */
function placed(detail: string, pairs: readonly Pair[]): Fault | undefined {
  const found = detail.match(
    /^Rule (\d+)(?: \(.*?\))? (?:is wrong at `(.*?)`: |(?=needs|is ))(.*)/s,
  );
  const [, number, place = "", rest = ""] = found ?? [];
  const key = pairs.filter((pair) => pair.after)[Number(number) - 1]?.key;
  if (key === undefined) return undefined;
  const part = PARTS.find((name) => name === place) ?? "line";
  const condition = place.match(/^conditions\.(\d+)/)?.[1];
  if (condition) return { key, part, message: `Condition ${Number(condition) + 1}: ${rest}` };
  return { key, part, message: place ? capitalised(rest) : `The rule ${rest}` };
}
