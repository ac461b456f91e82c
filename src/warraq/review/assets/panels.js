// Renders the progress display and the panel of the selected word.

import { createElement, getElement } from "./dom.js";
import { formatNumber, translate } from "./i18n.js";

const SMALLEST_SHOWN_SCORE = 0.01;

/** Returns `text` as it fits in a single-line control. */
export const collapseWhitespace = (text) => text.trim().replace(/\s+/g, " ");

function formatScore(score) {
  const percentage = formatNumber(Math.max(score, SMALLEST_SHOWN_SCORE), { style: "percent" });
  return score < SMALLEST_SHOWN_SCORE ? `<${percentage}` : percentage;
}

export function renderProgress({ reviewDocument, corrections, threshold }) {
  let total = 0;
  let remaining = 0;
  let decided = 0;
  for (const [index, { score }] of reviewDocument.words.entries()) {
    const isDecided = corrections.isDecided(index);
    if (isDecided) decided += 1;
    if (score < threshold) total += 1;
    if (score < threshold && !isDecided) remaining += 1;
  }
  getElement("progress").textContent = translate("progress", { remaining, decided });
  getElement("progress-bar").value = total ? 1 - remaining / total : 1;
  getElement("undo").disabled = !corrections.decisions.length;
  getElement("redo").disabled = !corrections.canRedo;
}

export function renderWordPanel(editor) {
  const { reviewDocument, corrections, selectedIndex } = editor;
  const word = reviewDocument.words[selectedIndex];
  getElement("word-panel").hidden = !word;
  getElement("select-hint").hidden = Boolean(word);
  getElement("accept").disabled = !word;
  getElement("keep-hebrew").disabled = !word || reviewDocument.isDiacritization;
  getElement("everywhere").disabled = !word?.lookups.length;
  getElement("occurrence-count").textContent = word?.lookups.length
    ? formatNumber(reviewDocument.countOccurrences(word.lookups[0][0]))
    : "";
  if (!word) {
    getElement("candidates").replaceChildren();
    return;
  }

  const currentText = corrections.getText(selectedIndex);
  getElement("source-word").textContent = word.source;
  const buttons = [[word.text, word.score], ...word.alternatives].map(([text, score], index) => {
    const button = createElement(
      "button",
      { onclick: () => editor.decide(text) },
      createElement("kbd", {}, index + 1),
      createElement("bdi", { lang: "ar" }, text),
      createElement("small", { dir: "ltr" }, formatScore(score)),
    );
    button.setAttribute("aria-pressed", text === currentText);
    return button;
  });
  getElement("candidates").replaceChildren(...buttons);
}
