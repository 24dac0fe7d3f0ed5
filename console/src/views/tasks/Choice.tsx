/** The two tasks to compare. They are in the address, so they outlast a search. */
import { Columns2, X } from "lucide-preact";
import { href, param, setParams } from "~/lib/router";
import { Button } from "~/ui";

export const chosen = () => [param("a"), param("b")].filter((id): id is string => Boolean(id));

/** A third takes the place of the first. */
export function toggle(id: string): void {
  const ids = chosen();
  choose(ids.includes(id) ? ids.filter((each) => each !== id) : [...ids, id].slice(-2));
}

const choose = ([a, b]: string[]) => setParams({ a, b }, { replace: true });

export function Choice() {
  const [a, b] = chosen();
  return (
    <>
      <Button variant="ghost" icon={X} title="Clear the choice" onClick={() => choose([])}>
        {b ? 2 : 1} chosen
      </Button>
      <Button icon={Columns2} disabled={!b} href={b && href("/compare", { a, b })}>
        {b ? "Compare" : "Choose one more"}
      </Button>
    </>
  );
}
