import { Monitor, Moon, Sun } from "lucide-preact";
import { theme } from "~/lib/theme";
import { Button } from "~/ui";

const ICONS = { system: Monitor, light: Sun, dark: Moon };
const NEXT = { system: "light", light: "dark", dark: "system" } as const;

export function ThemeSwitch() {
  const now = theme.value in NEXT ? theme.value : "system";
  return (
    <Button
      variant="ghost"
      icon={ICONS[now]}
      label={`Theme: ${now}. Switch to ${NEXT[now]}`}
      onClick={() => {
        theme.value = NEXT[now];
      }}
    />
  );
}
