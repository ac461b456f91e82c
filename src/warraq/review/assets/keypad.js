// An on-screen keypad for the reading field, for the mouse and for keyboards without Arabic.

import { createElement, getElement } from "./dom.js";

const KEYPAD_LETTERS = [..."اأإآءبتةثجحخدذرزسشصضطظعغفقكلمنهوؤيىئ"];
// Fatha, damma, kasra, sukun, shadda, the three tanwins and the dagger alif.
const KEYPAD_MARKS = [..."\u064e\u064f\u0650\u0652\u0651\u064b\u064c\u064d\u0670"];
const MARK_CARRIER = "\u0640";

function replaceSelection(text, { deleteBackward = false } = {}) {
  const input = getElement("typed");
  const { selectionStart: start, selectionEnd: end } = input;
  input.setRangeText(text, deleteBackward && start === end ? Math.max(start - 1, 0) : start, end, "end");
  input.focus();
}

export function bindKeypad({ isDiacritization }, signal) {
  const createKey = (caption, onclick) => createElement("button", { onclick, tabIndex: -1 }, caption);
  const backspace = createKey("⌫", () => replaceSelection("", { deleteBackward: true }));
  getElement("keypad").replaceChildren(
    ...(isDiacritization ? [] : KEYPAD_LETTERS).map((letter) => createKey(letter, () => replaceSelection(letter))),
    ...KEYPAD_MARKS.map((mark) => createKey(MARK_CARRIER + mark, () => replaceSelection(mark))),
    backspace,
  );
  // The caret stays in the field while a key is clicked.
  getElement("keypad").addEventListener("mousedown", (event) => event.preventDefault(), { signal });
  getElement("toggle-keypad").addEventListener("click", ({ currentTarget }) => {
    const isHidden = getElement("keypad").toggleAttribute("hidden");
    currentTarget.setAttribute("aria-expanded", !isHidden);
    getElement("typed").focus();
  }, { signal });
}
