/** What stands in for content. Each says what to do next. */
import {
  CircleAlert,
  CircleCheck,
  Inbox,
  Info,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Resource } from "~/lib/load";
import type { Tone } from "~/lib/theme";
import { Button } from "./Button";
import { Prose } from "./text";

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Empty({ title, icon: Icon = Inbox, action, children }: EmptyProps) {
  return (
    <div class="state tone-neutral">
      <Icon size={20} />
      <b>{title}</b>
      <p class="muted">{children}</p>
      {action}
    </div>
  );
}

const SLOW = 2000;

/** `slow` says why it may take long, once it does. */
export function Loading({ label = "Loading", slow = "The server is still at work." }) {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSlow(true), SLOW);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div class="state loading tone-neutral" role="status">
      <LoaderCircle size={20} class="spin" />
      <p class="muted">{label}…</p>
      {isSlow && slow && <small class="muted">{slow}</small>}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => void }) {
  const isMissing = "status" in error && error.status === 404;
  return (
    <div class={`state tone-${isMissing ? "neutral" : "bad"}`} role="alert">
      <CircleAlert size={20} />
      <b>{isMissing ? "Not found" : "This could not be shown"}</b>
      <p class="muted">
        <Prose text={error.message} />
      </p>
      {isMissing ? (
        <Button href="#/tasks">Search the tasks</Button>
      ) : (
        retry && <Button onClick={retry}>Try again</Button>
      )}
    </div>
  );
}

export function Loaded<T>(props: {
  resource: Resource<T>;
  slow?: string;
  children: (data: T) => ComponentChildren;
}) {
  const { data, error, reload } = props.resource;
  if (data !== undefined) return <>{props.children(data)}</>;
  return error ? <Failure error={error} retry={reload} /> : <Loading slow={props.slow} />;
}

const ICONS: Partial<Record<Tone, LucideIcon>> = {
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

export function Notice({
  tone = "neutral",
  children,
}: {
  tone?: Tone;
  children: ComponentChildren;
}) {
  const Icon = ICONS[tone] ?? Info;
  return (
    <div class={`notice tone-${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon size={15} />
      <div class="grow">{typeof children === "string" ? <Prose text={children} /> : children}</div>
    </div>
  );
}
