import { EditorView } from "@codemirror/view";

/**
 * Left to itself, Chromium gives what is typed over coloured text an inline style to match, which
 * the content security policy refuses with an error.
 */
export const typingOver = EditorView.domEventHandlers({
  beforeinput({ data, inputType }, view) {
    if (inputType !== "insertText" || !data || view.state.readOnly) return false;
    // The browser's own event may still be on its way, and the editor must know what is selected.
    document.dispatchEvent(new Event("selectionchange"));
    if (view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), {
      userEvent: "input.type",
      scrollIntoView: true,
    });
    return true;
  },
});
