import { useLayoutEffect } from "preact/hooks";

const TAKES_KEYS = "input:not([type=checkbox]), textarea, select, dialog";

/** Keys for the whole page, unless they are typed into something. */
export function useKeys(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    function press(event: KeyboardEvent) {
      const act = actions[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof Element && event.target.closest(TAKES_KEYS)) return;
      event.preventDefault();
      act();
    }
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, [actions]);
}
