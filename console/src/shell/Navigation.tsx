import { LogOut } from "lucide-preact";
import { caller, signOut } from "~/api/session";
import { href } from "~/lib/router";
import { ROUTES, type Route } from "~/routes";
import { Button } from "~/ui";
import { Brand } from "./Brand";
import { ThemeSwitch } from "./ThemeSwitch";

export function Navigation({ current, onSkip }: { current?: Route; onSkip: () => void }) {
  const here = current?.under ?? current?.path;
  return (
    <header class="sidebar">
      <button type="button" class="button skip" onClick={onSkip}>
        Skip to content
      </button>
      <Brand />
      <nav aria-label="Views">
        {ROUTES.map(
          ({ path, title, icon: Icon }) =>
            Icon && (
              <a key={path} href={href(path)} aria-current={path === here ? "page" : undefined}>
                <Icon size={16} />
                {title}
              </a>
            ),
        )}
      </nav>
      <div class="account">
        <span class="account-name">
          <b class="truncate">{caller.value?.name}</b>
          <small class="muted">{caller.value && `${caller.value.scope} scope`}</small>
        </span>
        <ThemeSwitch />
        <Button variant="ghost" icon={LogOut} label="Sign out" onClick={() => signOut()} />
      </div>
    </header>
  );
}
