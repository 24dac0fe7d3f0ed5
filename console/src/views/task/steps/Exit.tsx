import { Badge } from "~/ui";

export function Exit({ exit, refused }: { exit?: number | null; refused?: boolean }) {
  if (refused) return <Badge tone="bad">Refused</Badge>;
  return exit == null ? null : <Badge tone={exit ? "bad" : "neutral"}>Exit {exit}</Badge>;
}
