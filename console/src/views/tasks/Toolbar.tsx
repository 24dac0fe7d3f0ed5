import { X } from "lucide-preact";
import { useRef } from "preact/hooks";
import { capitalised, dateTime } from "~/lib/format";
import { LEVELS } from "~/lib/levels";
import { param, setParams } from "~/lib/router";
import { Button, type Choice, DECISIONS, Select, STATUSES, TextField } from "~/ui";
import { clearFilters, filters, PERIODS } from "./filters";
import { useKeys } from "./keys";

const plain = (values: string[]) => values.map((value) => ({ value, label: capitalised(value) }));

const MENUS: { name: string; label: string; options: Choice<string>[] }[] = [
  // To the server, a queued task is running.
  {
    name: "status",
    label: "Status",
    options: plain(Object.keys(STATUSES).filter((s) => s !== "queued")).map((each) =>
      each.value === "running" ? { ...each, label: "Running or queued" } : each,
    ),
  },
  { name: "decision", label: "Verdict", options: plain(Object.keys(DECISIONS)) },
  { name: "level", label: "Level", options: plain(Object.keys(LEVELS)) },
  {
    name: "source",
    label: "Source",
    options: [
      { value: "own", label: "Run here" },
      { value: "imported", label: "Imported" },
    ],
  },
  { name: "days", label: "Time", options: PERIODS },
];

/** Filters that a link brings, such as one from the dashboard. */
const CHIPS: Record<string, (value: string) => string> = {
  since: (time) => `From ${dateTime(time)}`,
  until: (time) => `Before ${dateTime(time)}`,
  submitted_by: (name) => `By ${name}`,
  awaiting: (is) => (is === "false" ? "Not waiting for approval" : "Waiting for approval"),
  caught: (is) => (is === "false" ? "No false claim" : "With a false claim"),
};

export function Toolbar() {
  const bar = useRef<HTMLElement>(null);
  useKeys({ "/": () => bar.current?.querySelector("input")?.select() });
  return (
    <search ref={bar} class="row tasks-toolbar">
      <TextField
        type="search"
        label="Search tasks"
        hideLabel
        placeholder="Search by goal, summary or id"
        value={param("q") ?? ""}
        onValue={(q) => setParams({ q }, { replace: true })}
      />
      <div class="row tasks-menus">
        {MENUS.map(({ name, label, options }) => {
          const value = param(name) ?? "";
          const isListed = !value || options.some((option) => option.value === value);
          const any = { value: "", label: `Any ${label.toLowerCase()}` };
          return (
            <Select
              key={name}
              label={label}
              hideLabel
              options={[any, ...options, ...(isListed ? [] : [{ value, label: value }])]}
              value={value}
              onValue={(next) => setParams({ [name]: next })}
            />
          );
        })}
      </div>
      {Object.entries(CHIPS).map(([name, describe]) => {
        const value = param(name);
        if (!value) return null;
        return (
          <Button
            key={name}
            small
            icon={X}
            title="Remove this filter"
            onClick={() => setParams({ [name]: null })}
          >
            <span class="truncate">{describe(value)}</span>
          </Button>
        );
      })}
      {Object.keys(filters()).length > 0 && (
        <Button variant="ghost" small onClick={clearFilters}>
          Clear
        </Button>
      )}
    </search>
  );
}
