import { useState } from "preact/hooks";
import { get } from "~/api/client";
import { useLive } from "~/api/live";
import { may } from "~/api/session";
import { counted } from "~/lib/format";
import { param, setParams } from "~/lib/router";
import { Badge, Button, FormDialog, Loaded, Notice, Page, Tabs, toast } from "~/ui";
import { Changes } from "./Changes";
import { draft, edited } from "./draft";
import { Author, History } from "./History";
import { Impact } from "./Impact";
import { Overtaken } from "./Overtaken";
import { RuleList } from "./RuleList";
import { SaveDialog } from "./SaveDialog";
import { useTrial } from "./trial";
import { isChanged, type Version } from "./types";
import "./rules.css";

export default function Rules() {
  const latest = useLive((signal) => get<Version>("/rules", {}, signal), []);
  const [own, setOwn] = useState<Version>();
  if (!latest.data)
    return (
      <Page title="Rules">
        <Loaded resource={latest}>{() => null}</Loaded>
      </Page>
    );
  const current = own && own.version > latest.data.version ? own : latest.data;
  function onSaved(version: Version) {
    setOwn(version);
    setParams({ rule: null, version: null }, { replace: true });
    toast(`Version ${version.version} is in force.`);
  }
  return <Editor current={current} onSaved={onSaved} reload={latest.reload} />;
}

function Editor(props: {
  current: Version;
  onSaved: (saved: Version) => void;
  reload: () => void;
}) {
  const { current, onSaved } = props;
  const mayEdit = may("admin");
  const pairs = edited(current, mayEdit ? draft.value?.edits : []);
  const changes = pairs.filter(isChanged);
  const isEdited = changes.length > 0;
  const base = draft.value?.base ?? current.version;
  const isOvertaken = isEdited && base !== current.version;
  const [isThorough, setThorough] = useState(false);
  const [dialog, setDialog] = useState<"save" | "discard">();
  const trial = useTrial(pairs, current.version, isThorough);
  const fault = isEdited ? trial.data?.fault : undefined;
  const tab = param("tab") === "history" ? "history" : "rules";
  const tabs = [
    { value: "rules", label: "Rules", count: current.rules.length },
    { value: "history", label: "History", count: current.version + 1 },
  ] as const;
  function close() {
    setDialog(undefined);
    props.reload();
  }
  const actions = mayEdit && (
    <>
      {isEdited && <Badge tone="warn">{counted(changes.length, "unsaved change")}</Badge>}
      {isEdited && <Button onClick={() => setDialog("discard")}>Discard</Button>}
      <Button
        variant="primary"
        disabled={!isEdited || isOvertaken || Boolean(fault)}
        onClick={() => setDialog("save")}
      >
        Save as a version
      </Button>
    </>
  );
  const subtitle = (
    <>
      Version {current.version} · <Author version={current} />
    </>
  );
  return (
    <Page title="Rules" subtitle={subtitle} actions={actions}>
      {!mayEdit && (
        <Notice>You can read the rules. To change them, sign in with an admin token.</Notice>
      )}
      {isOvertaken && <Overtaken base={base} current={current} mine={changes} />}
      <Tabs label="Rules" tabs={tabs} value={tab} onValue={(next) => setParams({ tab: next })}>
        {tab === "history" ? (
          <History current={current} mayEdit={mayEdit} onSaved={onSaved} />
        ) : (
          <div class={mayEdit ? "rules-split" : "stack"}>
            <RuleList version={current} pairs={pairs} fault={fault} mayEdit={mayEdit} />
            {mayEdit && (
              <Impact
                trial={trial}
                isEdited={isEdited}
                onFurther={isThorough ? undefined : () => setThorough(true)}
              />
            )}
          </div>
        )}
      </Tabs>
      {dialog === "save" && (
        <SaveDialog
          base={base}
          pairs={pairs}
          report={trial.loading ? undefined : trial.data?.report}
          onClose={close}
          onSaved={(version) => {
            draft.value = null;
            onSaved(version);
          }}
        />
      )}
      {dialog === "discard" && (
        <FormDialog
          wide
          danger
          title="Discard these edits?"
          submit="Discard"
          onClose={close}
          onSubmit={async () => {
            draft.value = null;
          }}
        >
          <Changes pairs={changes} />
        </FormDialog>
      )}
    </Page>
  );
}
