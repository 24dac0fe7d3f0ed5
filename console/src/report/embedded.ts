/** A task's data from the page itself, as `woodox/serve/console/report_contents.py` packed it. */
import type { Source } from "~/views/task/source";
import type {
  Changes,
  Entries,
  Evidence,
  Message,
  Overview,
  Review,
  Step,
} from "~/views/task/types";

export interface Outline {
  overview: Overview;
  entries: Entries["entries"];
  changes: Changes;
  review: Review | null;
  evidence: Record<string, Evidence>;
  texts: string[];
  shortened: number;
  written_at: string;
}

interface Details {
  steps: Record<string, Step>;
  prompts: Record<string, { messages: Message[] | null; extends: string | null }>;
  texts: string[];
}

export async function unpack<T>(id: string): Promise<T> {
  const binary = atob(document.getElementById(id)?.textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** A long text is stored once, and `{$: place}` stands for it. */
function withTexts<T>(value: T | undefined, texts: string[]): T {
  if (value === undefined) throw new Error("This is not in the report.");
  return JSON.parse(JSON.stringify(value), (_, each) => texts[each?.$] ?? each);
}

export function embedded(outline: Outline): Source {
  let unpacked: Promise<Details> | undefined;
  const details = () => (unpacked ??= unpack<Details>("details"));
  return {
    overview: async () => outline.overview,
    timeline: async () => ({ entries: outline.entries, cursor: 0 }),
    changes: async () => outline.changes,
    review: async () => outline.review as Review,
    evidence: async (cited) => withTexts(outline.evidence[cited.join(" ")], outline.texts),
    async step(iri) {
      const { steps, texts } = await details();
      return withTexts(steps[iri], texts);
    },
    async prompt(iri) {
      const { prompts, texts } = await details();
      const pieces = new Map<string, Message[]>();
      for (let at: string | null = iri; at; ) {
        const added: Details["prompts"][string] | undefined = prompts[at];
        if (!added?.messages || pieces.has(at)) return { messages: null, carried: 0 };
        pieces.set(at, added.messages);
        at = added.extends;
      }
      const messages = withTexts([...pieces.values()].reverse().flat(), texts);
      return { messages, carried: messages.length - (pieces.get(iri)?.length ?? 0) };
    },
  };
}
