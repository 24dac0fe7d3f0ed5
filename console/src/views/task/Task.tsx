import { useEffect, useMemo } from "preact/hooks";
import { useLoad } from "~/lib/load";
import { go, taskHref } from "~/lib/router";
import type { ViewProps } from "~/routes";
import { Loaded } from "~/ui";
import { served } from "./served";
import { TaskView } from "./TaskView";

export default function Task({ params: { id = "" } }: ViewProps) {
  const source = useMemo(() => served(id), [id]);
  return id.toLowerCase() === "last" ? <Last /> : <TaskView source={source} />;
}

/** It moves to the task's own address, or the page would change tasks when another began. */
function Last() {
  const last = useLoad(served("last").overview, []);
  useEffect(() => last.data && go(taskHref(last.data.task), { replace: true }), [last.data]);
  return <Loaded resource={last}>{() => null}</Loaded>;
}
