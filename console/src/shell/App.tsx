import "./shell.css";
import { WifiOff } from "lucide-preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { get } from "~/api/client";
import { isConnected } from "~/api/connection";
import { watchChanges } from "~/api/live";
import { caller, token } from "~/api/session";
import type { Caller } from "~/api/types";
import { useLoad } from "~/lib/load";
import { address } from "~/lib/router";
import { match, type Route, type ViewProps } from "~/routes";
import { Button, Empty, Failure, Loaded, Loading, Page, Toasts } from "~/ui";
import { Navigation } from "./Navigation";
import { SignIn } from "./SignIn";

export function App() {
  return token.value ? <Shell key={token.value} /> : <SignIn />;
}

function Shell() {
  const main = useRef<HTMLElement>(null);
  const here = address.value;
  const { path } = here;
  const found = match(path);
  const asked = useLoad(async (signal) => {
    // The view's code comes meanwhile. If it fails, the view says so.
    found?.route.load().catch(() => {});
    caller.value = await get<Caller>("/whoami", {}, signal);
    return caller.value;
  }, []);
  const isKnown = asked.data !== undefined;
  useEffect(() => (isKnown ? watchChanges() : undefined), [isKnown]);
  const shown = useRef(here);
  useEffect(() => main.current?.scrollTo(0, 0), [path]);
  useEffect(() => {
    // A link to another tab of the view goes, and takes the focus with it.
    const isLost = shown.current !== here && document.activeElement === document.body;
    if (isLost || shown.current.path !== path) main.current?.focus({ preventScroll: true });
    shown.current = here;
  }, [here]);
  return (
    <div class="shell">
      <Navigation current={found?.route} onSkip={() => main.current?.focus()} />
      <main ref={main} tabIndex={-1}>
        {!isConnected.value && (
          <p class="offline tone-warn" role="alert">
            <WifiOff size={14} /> Connection lost. This page will catch up when the server is back.
          </p>
        )}
        <Loaded resource={asked}>
          {() => (found ? <View key={path} {...found} /> : <Nowhere />)}
        </Loaded>
      </main>
      <Toasts />
    </div>
  );
}

function View({ route, params }: { route: Route } & ViewProps) {
  const [crash] = useErrorBoundary((error) => console.error(error));
  const { data, error } = useLoad(route.load, [route]);
  if (error && !isConnected.value) return <Loading label="Waiting for the server" slow="" />;
  // A browser does not try a failed import again, and an upgraded server has other chunks.
  if (crash || error) return <Failure error={crash ?? error} retry={() => location.reload()} />;
  return data ? <data.default params={params} /> : <Loading />;
}

function Nowhere() {
  return (
    <Page title="Not found">
      <Empty title="There is no such page" action={<Button href="#/">Go to the dashboard</Button>}>
        Check the address.
      </Empty>
    </Page>
  );
}
