/** What the browser remembers. It may refuse to, and then nothing outlasts the page. */

export function recall(key: string): string | null {
  try {
    return localStorage.getItem(`woodox.${key}`);
  } catch {
    return null;
  }
}

export function remember(key: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(`woodox.${key}`);
    else localStorage.setItem(`woodox.${key}`, value);
  } catch {}
}
