import { type ComponentChildren, Fragment } from "preact";
import { useEffect } from "preact/hooks";
import type { Tone } from "~/lib/theme";

interface Headed {
  subtitle?: ComponentChildren;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title.slice(0, 80)} · Woodox`;
  }, [title]);
}

/** A view's frame. With `fill` it is as high as the window, and a child of class `grow` takes the rest. */
export function Page({
  title,
  subtitle,
  actions,
  fill,
  children,
}: Headed & { title: string; fill?: boolean }) {
  useTitle(title);
  return (
    <div class={fill ? "page fill" : "page"}>
      <div class="page-head">
        <div>
          <h1>{title}</h1>
          {subtitle && <p class="muted">{subtitle}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

/** `flush` leaves no padding, for a table or a list. */
export function Card(props: Headed & { title?: string; flush?: boolean; class?: string }) {
  return (
    <section class={`card ${props.class ?? ""}`} aria-label={props.title}>
      {props.title && (
        <div class="card-head">
          <h2>{props.title}</h2>
          {props.subtitle && <small class="muted">{props.subtitle}</small>}
          {props.actions && <div class="row">{props.actions}</div>}
        </div>
      )}
      <div class={props.flush ? "card-body flush" : "card-body"}>{props.children}</div>
    </section>
  );
}

export function Stat(props: {
  label: string;
  value: string;
  note?: ComponentChildren;
  tone?: Tone;
  href?: string;
}) {
  const content = (
    <>
      <small class="muted">{props.label}</small>
      <b class={props.tone && `tone-${props.tone} toned`}>{props.value}</b>
      {props.note && <small class="muted">{props.note}</small>}
    </>
  );
  return props.href ? (
    <a class="card stat" href={props.href}>
      {content}
    </a>
  ) : (
    <div class="card stat">{content}</div>
  );
}

/** Names and values. One with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const given = Object.entries(facts).filter(([, value]) => value || value === 0);
  return (
    <dl class="facts">
      {given.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
