// The files that the editor builds by itself.

import { translate } from "./i18n.js";
import { ARABIC_MARK } from "./preview_arabic.js";
import { HEBREW_LETTER, LINE_BREAK, TABLES, removeLayout } from "./scripts.js";

const WORDS_PER_TRAINING_ROW = 50;
// Tells a spreadsheet that the file is UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

/** Returns the corrected text, with a line such as "[Header]" before each part that is not the body. */
export function buildText({ words, outputGaps, partLabels }, getText) {
  const text = words.map((_, index) => outputGaps[index] + getText(index)).join("") + outputGaps.at(-1);
  const parts = text.split(new RegExp(`(${LINE_BREAK.source})`));
  for (const [lineIndex, label] of partLabels) parts[2 * lineIndex] = `[${translate(label)}]\n${parts[2 * lineIndex]}`;
  return parts.join("");
}

/** Returns the glossary that the model ran with, updated by the decisions for all occurrences, as TSV. */
export function buildGlossary({ glossaryRows }, { entries }) {
  const quoteCell = (text) => (/^"|[\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const rows = glossaryRows.filter(([, , key]) => !entries.has(key)).map(([source, reading]) => [source, reading]);
  for (const { source, reading } of entries.values()) {
    const word = removeLayout(source, source);
    rows.push([word, reading ?? word.replace(ARABIC_MARK, "")]);
  }
  const lines = [`# warraq glossary ${TABLES.glossaryVersion}`, ...rows.map((row) => row.map(quoteCell).join("\t"))];
  return `${BYTE_ORDER_MARK}${lines.join("\n")}\n`;
}

/** Returns JSON Lines for `warraq finetune`. An undecided doubtful word gets no reading, so it is not trained on. */
export function buildTrainingPairs({ words, sourceGaps, isDiacritization }, corrections, threshold) {
  const items = words.map(({ source }, index) => ({
    source,
    text: corrections.getText(index),
    isDoubtful: corrections.isDoubtful(index, threshold),
    isHebrew: HEBREW_LETTER.test(corrections.getText(index)),
    gap: sourceGaps[index + 1],
  }));
  const buildDiacritizationRow = (row) => ({
    text: row.map(({ source, text, isDoubtful, gap }) => (isDoubtful ? source : text) + gap).join("").trim(),
  });
  const buildTransliterationRow = (row) => ({
    words: row.map(({ source, gap }) => removeLayout(source, source) + (gap.match(/[.,:;?!]/)?.[0] ?? "")),
    arabic: row.map(({ source, text, isDoubtful, isHebrew }) => (
      isDoubtful || isHebrew ? "" : removeLayout(text, source)
    )),
    hebrew: row.map(({ isHebrew }) => isHebrew),
  });
  const buildRow = isDiacritization ? buildDiacritizationRow : buildTransliterationRow;
  let content = "";
  for (let start = 0; start < items.length; start += WORDS_PER_TRAINING_ROW) {
    content += `${JSON.stringify(buildRow(items.slice(start, start + WORDS_PER_TRAINING_ROW)))}\n`;
  }
  return content;
}
