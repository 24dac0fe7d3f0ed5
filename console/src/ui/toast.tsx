import { signal } from "@preact/signals";
import type { Tone } from "~/lib/theme";
import { Notice } from "./states";

const shown = signal<{ key: symbol; text: string; tone: Tone }[]>([]);

export function toast(text: string, tone: Tone = "good"): void {
  const key = Symbol();
  shown.value = [...shown.value.slice(-2), { key, text, tone }];
  setTimeout(
    () => {
      shown.value = shown.value.filter((each) => each.key !== key);
    },
    tone === "bad" ? 10_000 : 4000,
  );
}

export const toastError = (error: Error) => toast(error.message, "bad");

export function Toasts() {
  return (
    <div class="toasts" aria-live="polite">
      {shown.value.map(({ key, text, tone }) => (
        <Notice key={key} tone={tone}>
          {text}
        </Notice>
      ))}
    </div>
  );
}
