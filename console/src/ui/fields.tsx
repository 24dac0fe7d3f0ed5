import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Prose } from "./text";

interface Labelled<T = string> {
  label: string;
  /** Leaves the label to screen readers, as in a toolbar. */
  hideLabel?: boolean;
  hint?: string;
  error?: string;
  value: T;
  onValue: (value: T) => void;
  required?: boolean;
  disabled?: boolean;
  autoFocus?: boolean;
}

function useField<T extends string>(props: Labelled<T>) {
  const { label, hideLabel, hint, error, onValue, ...rest } = props;
  const id = useId();
  const note = error || hint;
  const control = {
    ...rest,
    id,
    class: "input",
    "aria-invalid": Boolean(error),
    "aria-describedby": note ? `${id}-note` : undefined,
    onInput: (event: { currentTarget: { value: string } }) =>
      onValue(event.currentTarget.value as T),
  };
  const around = (input: ComponentChildren) => (
    <div class="field">
      <label for={id} class={hideLabel ? "unseen" : ""}>
        {label}
      </label>
      {input}
      {note && (
        <small
          id={`${id}-note`}
          class={error ? "tone-bad toned" : "muted"}
          role={error ? "alert" : undefined}
        >
          <Prose text={note} />
        </small>
      )}
    </div>
  );
  return { control, around };
}

interface Typed {
  type?: "text" | "search" | "password" | "number" | "date";
  placeholder?: string;
  autoComplete?: string;
  min?: number;
  max?: number;
}

export function TextField(props: Labelled & Typed) {
  const { control, around } = useField(props);
  return around(<input {...control} />);
}

/** Ctrl+Enter submits its form. */
export function TextArea(props: Labelled & { rows?: number; placeholder?: string }) {
  const { control, around } = useField(props);
  return around(
    <textarea
      rows={4}
      {...control}
      onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
        if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
      }}
    />,
  );
}

export interface Choice<T extends string> {
  value: T;
  label: string;
}

export function Select<T extends string>({
  options,
  ...props
}: Labelled<T> & { options: readonly Choice<T>[] }) {
  const { control, around } = useField(props);
  return around(
    <select {...control}>
      {options.map(({ value, label }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>,
  );
}

export function Checkbox({ label, value, onValue, disabled }: Labelled<boolean>) {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={value}
        disabled={disabled}
        onChange={(event) => onValue(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

/** One of a few, all on show. */
export function Segmented<T extends string>(
  props: Labelled<T> & { options: readonly Choice<T>[] },
) {
  return (
    <fieldset class="segmented" aria-label={props.label}>
      {props.options.map(({ value, label }) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          onClick={() => props.onValue(value)}
        >
          {label}
        </button>
      ))}
    </fieldset>
  );
}

export function Form(props: { onSubmit: () => void; children: ComponentChildren }) {
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        props.onSubmit();
      }}
    >
      {props.children}
    </form>
  );
}
