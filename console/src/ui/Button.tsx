import { LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";

interface Props {
  variant?: "primary" | "danger" | "ghost";
  small?: boolean;
  icon?: LucideIcon;
  /** The name of a button that has only an icon. */
  label?: string;
  title?: string;
  /** Makes it a link. */
  href?: string;
  type?: "button" | "submit";
  busy?: boolean;
  disabled?: boolean;
  pressed?: boolean;
  onClick?: () => void;
  children?: ComponentChildren;
}

export function Button({ variant, small, icon, label, href, busy, children, ...rest }: Props) {
  const Icon = busy ? LoaderCircle : icon;
  const shared = {
    class: ["button", variant, small && "small", !children && "square"].filter(Boolean).join(" "),
    title: rest.title ?? label,
    "aria-label": label,
  };
  const content = (
    <>
      {Icon && <Icon size={small ? 13 : 15} class={busy ? "spin" : ""} />}
      {children}
    </>
  );
  if (href)
    return (
      <a {...shared} href={href}>
        {content}
      </a>
    );
  // A busy button stays enabled, so that it keeps the focus.
  return (
    <button
      {...shared}
      type={rest.type ?? "button"}
      disabled={rest.disabled}
      aria-busy={busy}
      aria-pressed={rest.pressed}
      onClick={(event) => (busy ? event.preventDefault() : rest.onClick?.())}
    >
      {content}
    </button>
  );
}
