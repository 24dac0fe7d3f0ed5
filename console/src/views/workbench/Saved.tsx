import { useState } from "preact/hooks";
import { go, href } from "~/lib/router";
import { Card, Select, TextField } from "~/ui";

export interface SavedQuery {
  name: string;
  answers: string;
  sparql: string;
  is_of_one_task: boolean;
  variables: string[];
}

const hrefOf = (query?: SavedQuery) =>
  href("/sparql", { saved: query?.name, task: query?.is_of_one_task ? "last" : null });

/** A list beside the editor or, where there is no room, a menu above it. */
export function Saved({ queries, current }: { queries: SavedQuery[]; current?: SavedQuery }) {
  const [sought, setSought] = useState("");
  const found = queries.filter(({ name, answers }) =>
    `${name} ${answers}`.toLowerCase().includes(sought.trim().toLowerCase()),
  );
  const options = queries.map(({ name }) => ({ value: name, label: name }));
  return (
    <>
      <Card flush class="workbench-saved" title="Saved queries">
        <TextField
          hideLabel
          type="search"
          label="Find a saved query"
          placeholder="Find…"
          value={sought}
          onValue={setSought}
        />
        <ul class="menu scroller">
          {found.map((query) => (
            <li key={query.name}>
              <a href={hrefOf(query)} aria-current={query === current}>
                <b>{query.name}</b>
                <small class="muted">{query.answers.replace(/ Narrow it with .*/, "")}</small>
              </a>
            </li>
          ))}
          {!found.length && <li class="muted">None matches. Try another word.</li>}
        </ul>
      </Card>
      <div class="workbench-menu">
        <Select
          hideLabel
          label="Saved query"
          value={current?.name ?? ""}
          options={[{ value: "", label: "Saved queries…" }, ...options]}
          onValue={(name) => go(hrefOf(queries.find((query) => query.name === name)))}
        />
      </div>
    </>
  );
}
