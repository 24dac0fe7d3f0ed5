import { ChevronDown, ChevronRight } from "lucide-preact";
import { useState } from "preact/hooks";
import { page } from "~/api/client";
import { idOf, number } from "~/lib/format";
import { useAction } from "~/lib/load";
import { param, setParams } from "~/lib/router";
import { Button, toastError } from "~/ui";
import { lookOf } from "./drawing";
import { bare, type Group, isFolded, type Link, type Opened, pathOf } from "./neighbours";

const PAGE = 100;
const SIDES = { out: "Links from it", in: "Links to it" };

interface Props {
  opened: Opened;
  hrefOf: (iri: string) => string;
}

export function Links(props: Props) {
  const sides = Object.entries(SIDES).map(([direction, title]) => {
    const groups = props.opened.groups.filter((group) => group.direction === direction);
    return (
      groups.length > 0 && (
        <section key={direction} class="explorer-links" aria-label={title}>
          <h3>{title}</h3>
          <ul class="menu">
            {groups.map((group) =>
              isFolded(group) ? (
                <Fold key={group.key} group={group} {...props} />
              ) : (
                group.first.map((link) => (
                  <Row key={group.key + link.node} link={link} {...props} />
                ))
              ),
            )}
          </ul>
        </section>
      )
    );
  });
  return <>{sides}</>;
}

export const Dot = ({ type }: { type?: string | null }) => (
  <i class="explorer-dot" style={{ background: `var(--${lookOf(type).colour})` }} />
);

function Row({ link, hrefOf, inGroup }: Props & { link: Link; inGroup?: boolean }) {
  return (
    <li>
      <a href={hrefOf(link.node)} title={link.label}>
        {!inGroup && (
          <>
            <Dot type={link.type} />
            <b>{bare(link.type)}</b>
          </>
        )}
        <span class="grow truncate">{link.label || `…${idOf(link.node).slice(-8)}`}</span>
        {!inGroup && <small class="muted">{bare(link.property)}</small>}
      </a>
    </li>
  );
}

function Fold({ group, ...props }: Props & { group: Group }) {
  const isOpen = param("group") === group.key;
  const [loaded, setLoaded] = useState<{ links: Link[]; cursor: string | null }>();
  const more = useAction(async () => {
    const { direction, property, type } = group;
    const query = { direction, property, type, limit: PAGE, cursor: loaded?.cursor };
    const next = await page<Link>(`${pathOf(props.opened.node["@id"])}/links`, query);
    setLoaded({ links: [...(loaded?.links ?? []), ...next.items], cursor: next.cursor });
  }, toastError);
  const links = loaded?.links ?? group.first;
  const hasMore = loaded ? loaded.cursor !== null : links.length < group.alike;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <li>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setParams({ group: isOpen ? null : group.key })}
      >
        <Dot type={group.type} />
        <b>
          {number(group.alike)} × {bare(group.type)}
        </b>
        <Chevron size={14} class="muted" />
        <span class="grow" />
        <small class="muted">{bare(group.property)}</small>
      </button>
      {isOpen && (
        <ul class="menu" aria-label={bare(group.type)}>
          {links.map((link) => (
            <Row key={link.node} inGroup link={link} {...props} />
          ))}
          {hasMore && (
            <li>
              <Button small variant="ghost" busy={more.busy} onClick={more.run}>
                Show more ({number(Math.max(1, group.alike - links.length))} left)
              </Button>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}
