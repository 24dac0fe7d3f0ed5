import { Waypoints } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { idOf } from "~/lib/format";
import { hrefWith, nodeHref, taskHref } from "~/lib/router";
import { Button } from "~/ui";
import { useSource } from "./source";

export const stepHref = (iri: string) =>
  hrefWith({ tab: "timeline", step: idOf(iri), only: null, q: null });

export function TaskLink({ task, children }: { task: string; children: ComponentChildren }) {
  return useSource().server ? <a href={taskHref(task)}>{children}</a> : <span>{children}</span>;
}

export function NodeLink({ iri }: { iri: string }) {
  if (!useSource().server) return null;
  return (
    <Button small variant="ghost" icon={Waypoints} label="Open in the graph" href={nodeHref(iri)} />
  );
}
