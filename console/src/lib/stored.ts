import { type Signal, signal } from "@preact/signals";
import { recall, remember } from "./storage";

/** A signal that outlasts the page, and is the same in every tab. Make each one once. */
export function stored<T>(key: string, fallback: T): Signal<T> {
  const read = (): T => {
    try {
      return JSON.parse(recall(key) ?? "") ?? fallback;
    } catch {
      return fallback;
    }
  };
  const value = signal(read());
  value.subscribe((now) => remember(key, now === fallback ? null : JSON.stringify(now)));
  addEventListener("storage", (event) => {
    if (event.key?.endsWith(`.${key}`)) value.value = read();
  });
  return value;
}
