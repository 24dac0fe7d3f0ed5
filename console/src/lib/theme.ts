import { computed, effect, signal } from "@preact/signals";
import { recall, remember } from "./storage";

export type Theme = "system" | "light" | "dark";
export type Tone = "neutral" | "accent" | "good" | "warn" | "bad" | "info";

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(systemDark.matches);
systemDark.addEventListener("change", () => {
  systemIsDark.value = systemDark.matches;
});

export const theme = signal((recall("theme") ?? "system") as Theme);
/** Read it in a component that paints a canvas, to be drawn again when the theme changes. */
export const isDark = computed(() =>
  theme.value === "system" ? systemIsDark.value : theme.value === "dark",
);

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  remember("theme", theme.value);
});

/** A token of `tokens.css`, such as "good" or "series-1", as a canvas takes it. */
export function colour(token: string, alpha = 1): string {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${token})`;
  const rgb = getComputedStyle(probe).color;
  probe.remove();
  return alpha === 1 ? rgb : rgb.replace("rgb(", "rgba(").replace(")", `, ${alpha})`);
}

export const fontFamily = () => getComputedStyle(document.body).fontFamily;
