import { X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "~/lib/load";
import { Button } from "./Button";
import { Form } from "./fields";
import { Notice } from "./states";

interface Props {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** Open for as long as it is rendered. The browser holds the focus in it, and closes it on Escape. */
export function Dialog({ title, wide, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => queueMicrotask(() => opener?.focus());
  }, []);
  return (
    <dialog
      ref={dialog}
      class={wide ? "dialog wide" : "dialog"}
      aria-labelledby={id}
      onClose={onClose}
    >
      <header>
        <h2 id={id} class="grow">
          {title}
        </h2>
        <Button variant="ghost" icon={X} label="Close" onClick={onClose} />
      </header>
      <div class="stack">{children}</div>
    </dialog>
  );
}

/** Closes once `onSubmit` succeeds, and shows why if it does not. */
export function FormDialog(
  props: Props & { submit: string; danger?: boolean; onSubmit: () => Promise<unknown> },
) {
  const action = useAction(() => props.onSubmit().then(props.onClose));
  return (
    <Dialog title={props.title} wide={props.wide} onClose={props.onClose}>
      <Form onSubmit={() => action.busy || action.run()}>
        {props.children}
        {action.error && <Notice tone="bad">{action.error.message}</Notice>}
        <div class="form-actions">
          <Button variant="ghost" onClick={props.onClose}>
            Back
          </Button>
          <Button type="submit" variant={props.danger ? "danger" : "primary"} busy={action.busy}>
            {props.submit}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
