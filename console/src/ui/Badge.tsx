/** Statuses and verdicts. Each has a word and a shape as well as a colour. */
import {
  Ban,
  Check,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CirclePause,
  CircleX,
  LoaderCircle,
  type LucideIcon,
  PenLine,
  ShieldCheck,
  ShieldX,
  X,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ClaimVerdict, Decision, Status } from "~/api/types";
import { capitalised } from "~/lib/format";
import type { Tone } from "~/lib/theme";

export interface Look {
  tone: Tone;
  icon: LucideIcon;
}

export const STATUSES: Record<Status, Look> = {
  completed: { tone: "good", icon: CircleCheck },
  unverified: { tone: "warn", icon: CircleHelp },
  failed: { tone: "bad", icon: CircleX },
  blocked: { tone: "bad", icon: ShieldX },
  paused: { tone: "accent", icon: CirclePause },
  running: { tone: "info", icon: LoaderCircle },
  queued: { tone: "neutral", icon: CircleDashed },
  cancelled: { tone: "neutral", icon: Ban },
};
export const VERDICTS: Record<ClaimVerdict, Look> = {
  supported: { tone: "good", icon: Check },
  contradicted: { tone: "bad", icon: X },
  unverifiable: { tone: "warn", icon: CircleHelp },
};
export const DECISIONS: Record<Decision, Look> = {
  PASS: { tone: "good", icon: ShieldCheck },
  REWRITE: { tone: "warn", icon: PenLine },
  BLOCK: { tone: "bad", icon: ShieldX },
};

export function Badge(props: Partial<Look> & { title?: string; children: ComponentChildren }) {
  const { tone = "neutral", icon: Icon, title, children } = props;
  return (
    <span class={`badge tone-${tone}`} title={title}>
      {Icon && <Icon size={12} strokeWidth={2.4} class={Icon === LoaderCircle ? "spin" : ""} />}
      {children}
    </span>
  );
}

export const StatusBadge = ({ status }: { status: Status }) => (
  <Badge {...STATUSES[status]}>{capitalised(status)}</Badge>
);
export const VerdictBadge = ({ verdict }: { verdict: ClaimVerdict }) => (
  <Badge {...VERDICTS[verdict]}>{capitalised(verdict)}</Badge>
);
export const DecisionBadge = ({ decision }: { decision: Decision }) => (
  <Badge {...DECISIONS[decision]}>{decision}</Badge>
);
