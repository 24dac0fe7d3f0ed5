import { signal } from "@preact/signals";
import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { ago, dateTime, number } from "~/lib/format";
import { Button } from "./Button";

const FIRST_CHARACTERS = 20_000;
/** A claim is quoted from Markdown. */
const STRONG = /(?<!\S)\*\*(\p{L}[^*\n]*)\*\*(?![\w/])/gu;

/** Text in which `this` is code, as the server writes its messages. */
export function Prose({ text }: { text: string }) {
  const pieces = text.split(/(?<!`)`([^`\n]+)`(?!`)/);
  return (
    <>
      {pieces.map((piece, i) =>
        i % 2 ? <code key={i}>{piece}</code> : piece.replace(STRONG, "$1"),
      )}
    </>
  );
}

/** Text as it is. The rest of a long one waits for a click. */
export function Code({ text }: { text: string }) {
  const [shown, setShown] = useState(FIRST_CHARACTERS);
  return (
    <>
      <pre class="code" tabIndex={0}>
        {text.slice(0, shown)}
      </pre>
      {text.length > shown && (
        <Button small onClick={() => setShown(shown * 10)}>
          Show more ({number(text.length - shown)} characters left)
        </Button>
      )}
    </>
  );
}

const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, 20_000);

export const Time = ({ at }: { at: string }) => (
  <time dateTime={at} title={dateTime(at)}>
    {ago(at, Math.max(now.value, Date.now()))}
  </time>
);

/** Absent where the browser offers no clipboard, as over plain HTTP from another machine. */
export function CopyButton({ text, label }: { text: string; label: string }) {
  const [isCopied, setCopied] = useState(false);
  if (!navigator.clipboard) return null;
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => {
        setCopied(true);
        setTimeout(() => setCopied(false), 1500);
      },
      () => setCopied(false),
    );
  return (
    <Button small variant="ghost" icon={isCopied ? Check : Copy} label={label} onClick={copy} />
  );
}
