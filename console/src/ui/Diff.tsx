import { useMemo, useState } from "preact/hooks";
import { counted } from "~/lib/format";
import { Button } from "./Button";

interface Line {
  text: string;
  tone?: "good" | "bad" | "neutral";
  before?: number;
  after?: number;
}

interface File {
  name: string;
  lines: Line[];
}

const FIRST_LINES = 400;
const FILES_OPEN = 10;

/** A unified diff, file by file. */
export function Diff({ text }: { text: string }) {
  const files = useMemo(() => parse(text), [text]);
  return (
    <div class="stack tight">
      {files.map((file, i) => (
        <FileDiff key={i} {...file} open={i < FILES_OPEN} />
      ))}
    </div>
  );
}

function FileDiff({ name, lines, open }: File & { open: boolean }) {
  const [isOpen, setOpen] = useState(open);
  const [shown, setShown] = useState(FIRST_LINES);
  const count = (tone: Line["tone"]) => lines.filter((line) => line.tone === tone).length;
  return (
    <details class="diff" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="mono">
        <b>{name || "Changes"}</b>
        <span class="tone-good toned">+{count("good")}</span>
        <span class="tone-bad toned">−{count("bad")}</span>
      </summary>
      <pre>
        {lines.slice(0, isOpen ? shown : 0).map(({ text, tone, before, after }, i) => (
          <span key={i} class={tone ? `diff-line tone-${tone}` : "diff-line"}>
            <i>{before}</i>
            <i>{after}</i>
            <span>{text}</span>
          </span>
        ))}
      </pre>
      {lines.length > shown && (
        <Button variant="ghost" onClick={() => setShown(shown * 5)}>
          Show more ({counted(lines.length - shown, "line")} left)
        </Button>
      )}
    </details>
  );
}

function parse(diff: string): File[] {
  const files: File[] = [];
  let file: File | undefined;
  // A hunk's own counts say where it ends: a line inside it may look like a header.
  let [before, after, oldLeft, newLeft] = [0, 0, 0, 0];
  for (const text of diff.replace(/\n$/, "").split("\n")) {
    const mark = text[0] ?? " ";
    if (file && (oldLeft > 0 || newLeft > 0) && "+- ".includes(mark)) {
      const line: Line = { text, tone: mark === "+" ? "good" : mark === "-" ? "bad" : undefined };
      if (mark !== "+") [line.before, oldLeft] = [before++, oldLeft - 1];
      if (mark !== "-") [line.after, newLeft] = [after++, newLeft - 1];
      file.lines.push(line);
      continue;
    }
    const isPastHeader = file?.lines.some((line) => line.text.startsWith("@@"));
    if (!file || text.startsWith("diff ") || (text.startsWith("--- ") && isPastHeader)) {
      file = { name: "", lines: [] };
      files.push(file);
      [oldLeft, newLeft] = [0, 0];
    }
    const name = text.match(
      /^(?:diff --git .* "?b\/|(?:---|\+\+\+) "?(?:[ab]\/)?)([^\t]*?)"?(?:\t.*)?$/,
    )?.[1];
    const hunk = text.match(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/);
    if (hunk)
      [before = 0, oldLeft = 0, after = 0, newLeft = 0] = hunk.slice(1).map((n) => Number(n ?? 1));
    if (name === undefined && !text.startsWith("index "))
      file.lines.push({ text, tone: "neutral" });
    else if (name && name !== "/dev/null") file.name = name;
  }
  return files;
}
