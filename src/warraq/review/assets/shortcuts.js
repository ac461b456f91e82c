// Keyboard shortcuts. They use physical key codes, so they also work with a Hebrew or Arabic layout.

import { getElement } from "./dom.js";

const CONTROL_IDS_BY_CODE = {
  KeyN: "next",
  KeyP: "previous",
  KeyA: "everywhere",
  KeyH: "keep-hebrew",
  KeyU: "undo",
  KeyR: "redo",
  Enter: "accept",
  NumpadEnter: "accept",
};
// The text runs from right to left in both interface languages.
const STEPS_BY_CODE = { ArrowLeft: 1, ArrowRight: -1 };

function focusInput(id, { selectAll }) {
  getElement(id).focus();
  if (selectAll) getElement(id).select();
}

/** Returns the function that handles `event`, or null if the browser should handle it. */
function findHandler(event, editor) {
  const { code, key, target } = event;
  const hasModifier = event.ctrlKey || event.metaKey;
  const focusSearch = () => focusInput("query", { selectAll: true });
  if (event.altKey || target.closest("dialog, [popover]")) return null;
  // A second Ctrl+F opens the browser's own search.
  if (hasModifier && code === "KeyF") return target.id === "query" ? null : focusSearch;
  if (code === "Escape") return document.querySelector(":popover-open") ? null : () => editor.discardDraft();
  if (target.matches("input:not([type=checkbox]), textarea")) return null;
  if (target.matches("select") && !code.startsWith("Key")) return null;
  if (hasModifier) {
    if (code !== "KeyZ" && code !== "KeyY") return null;
    return () => getElement(code === "KeyY" || event.shiftKey ? "redo" : "undo").click();
  }
  if (key === "Enter" && target.matches("button, summary, a")) return null;
  if (code === "KeyF") return focusSearch;
  if (code === "KeyE") return () => focusInput("typed", { selectAll: !editor.reviewDocument.isDiacritization });
  if (code in STEPS_BY_CODE) return () => editor.select(editor.selectedIndex + STEPS_BY_CODE[code]);
  // Holding a key down must not decide words that the user has not seen.
  if (event.repeat && code !== "KeyN" && code !== "KeyP") return null;
  if (code in CONTROL_IDS_BY_CODE) return () => getElement(CONTROL_IDS_BY_CODE[code]).click();
  const candidate = getElement("candidates").children[code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] - 1];
  if (!candidate) return null;
  return () => {
    candidate.click();
    editor.selectDoubtful(1);
  };
}

export function bindShortcuts(editor, signal) {
  addEventListener("keydown", (event) => {
    const handler = findHandler(event, editor);
    if (!handler) return;
    event.preventDefault();
    handler();
  }, { signal });

  // A button that kept the focus after a mouse click would take the next Enter.
  addEventListener("click", ({ detail, target }) => {
    const isOnButton = target.closest("button:not([popovertarget]), #candidates");
    if (detail && isOnButton && !document.querySelector("dialog[open]") && document.activeElement.id !== "typed") {
      getElement("lines").focus();
    }
  }, { signal });
}
