/** What each run did to each file. */
import { FileDiff } from "lucide-preact";
import { useState } from "preact/hooks";
import { counted } from "~/lib/format";
import { useLoad, useReloadOn } from "~/lib/load";
import { Badge, Button, Card, Diff, Empty, Loaded, Notice } from "~/ui";
import type { Changes } from "../task/types";
import { Mark } from "./Mark";
import { type Run, type Runs, SIDES, type Side } from "./runs";

const FIRST_FILES = 20;
const LOOKS = {
  differs: ["accent", "Changed differently"],
  a: ["accent", "Only A"],
  b: ["accent", "Only B"],
  unknown: ["neutral", "Written by both"],
  same: ["neutral", "The same change"],
} as const;

/** Each side has its diff; null if it wrote the file and kept no diff; nothing if it left it alone. */
interface File extends Record<Side, string | null | undefined> {
  path: string;
  relation: keyof typeof LOOKS;
}

export function ChangesCompared({ runs: { a, b } }: { runs: Runs }) {
  const [shown, setShown] = useState(FIRST_FILES);
  const changes = useLoad(
    async (signal) => {
      const both = await Promise.all([a.source.changes(signal), b.source.changes(signal)]);
      const files = compared(byFile(a, both[0]), byFile(b, both[1]));
      return { files, isCut: both.some(({ is_cut }) => is_cut) };
    },
    [a.source, b.source],
  );
  useReloadOn(changes, JSON.stringify([a, b].map(({ task }) => [task.usage, task.status])));
  return (
    <Loaded resource={changes}>
      {({ files, isCut }) => (
        <>
          {isCut && (
            <Notice tone="warn">
              Only the first million characters of each diff are compared.
            </Notice>
          )}
          {files.slice(0, shown).map((file) => (
            <FileCompared key={file.path} file={file} />
          ))}
          {files.length > shown && (
            <Button onClick={() => setShown(shown * 3)}>
              Show more ({counted(files.length - shown, "file")} left)
            </Button>
          )}
          {!files.length && (
            <Empty icon={FileDiff} title="Neither run changed a file">
              The Steps tab shows what they did instead.
            </Empty>
          )}
        </>
      )}
    </Loaded>
  );
}

function FileCompared({ file }: { file: File }) {
  const [tone, words] = LOOKS[file.relation];
  return (
    <Card title={file.path} actions={<Badge tone={tone}>{words}</Badge>} class="compare-file">
      {file.relation === "same" ? (
        <Diff text={file.a ?? ""} />
      ) : (
        <div class="compare-sides compare-top">
          {SIDES.map((side) => (
            <div key={side} class="compare-line">
              <Mark side={side} />
              <div class="grow">
                {file[side] ? (
                  <Diff text={file[side]} />
                ) : (
                  <p class="muted">
                    {file[side] === null
                      ? "Written. Its contents are not kept here, so there is no diff."
                      : "Not changed."}
                  </p>
                )}
              </div>
            </div>
          ))}
        </div>
      )}
    </Card>
  );
}

function byFile({ task: { workspace } }: Run, { diff, files }: Changes) {
  const inside = (path: string) =>
    workspace && path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : path;
  if (diff === null) return new Map(files.map((path) => [inside(path), null]));
  // Each line of a hunk begins with a sign, so none can be taken for a header.
  const pieces = diff.split(/(?<=\n)(?=diff --git )/).filter(Boolean);
  return new Map(pieces.map((text) => [pathOf(text), text]));
}

function pathOf(diff: string): string {
  const header = diff.slice(0, diff.indexOf("\n"));
  // Unless it was renamed, the path is there twice, and may itself hold " b/".
  const found =
    header.match(/^diff --git "?a\/(.*?)"? "?b\/\1"?$/) ?? header.match(/ "?b\/(.*?)"?$/);
  return found?.[1] ?? header;
}

function compared(first: Map<string, string | null>, second: Map<string, string | null>): File[] {
  const paths = new Set([...first.keys(), ...second.keys()]);
  const order = Object.keys(LOOKS);
  return [...paths]
    .map((path) => ({ path, a: first.get(path), b: second.get(path) }))
    .map((file) => ({ ...file, relation: relationOf(file) }))
    .sort((x, y) => order.indexOf(x.relation) - order.indexOf(y.relation));
}

function relationOf({ a, b }: Pick<File, Side>): File["relation"] {
  if (a === undefined || b === undefined) return a === undefined ? "b" : "a";
  if (a === null || b === null) return "unknown";
  const change = (diff: string) => diff.replace(/\nindex .*/, "");
  return change(a) === change(b) ? "same" : "differs";
}
