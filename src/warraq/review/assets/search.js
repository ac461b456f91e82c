// Finds words in either script, ignoring brackets, dots, hamza and vowels.

import { getElement } from "./dom.js";
import { translate } from "./i18n.js";
import { ARABIC_LETTER, HEBREW_LETTER, TABLES, mapCharacters } from "./scripts.js";

const NOT_SEARCHED = /\P{L}|[\u0640\u0621\u02bc]/gu;
const ARABIC_VARIANTS = {
  "\u0649": "\u064a", // alif maqsura
  "\u0629": "\u0647", // ta marbuta
  "\u0671": "\u0627", // alif wasla
  "\u06cc": "\u064a", // Persian ya
  "\u06a9": "\u0643", // Persian kaf
};

/** Reduces `text` to bare letters, in Hebrew script if `toHebrew` is true and otherwise in Arabic script. */
function normalizeForSearch(text, toHebrew) {
  const letters = mapCharacters(mapCharacters(text.normalize("NFKD"), ARABIC_VARIANTS), TABLES.nonFinalForms);
  return mapCharacters(letters, toHebrew ? TABLES.arabicToHebrew : TABLES.hebrewToArabic).replace(NOT_SEARCHED, "");
}

/** Returns `{start, end}`, a range of word indices, for each match of `query` in a word or across words. */
export function findMatches(query, { sources, sourceGaps }, getText, normalize) {
  const toHebrew = HEBREW_LETTER.test(query);
  if (!toHebrew && !ARABIC_LETTER.test(query)) {
    // Latin text and digits are in the gaps, so the adjacent word stands for the match.
    const needle = query.toLowerCase();
    const indices = [...sourceGaps.keys()].filter((index) => sourceGaps[index].toLowerCase().includes(needle));
    return indices.map((index) => Math.min(index, sources.length - 1)).map((start) => ({ start, end: start + 1 }));
  }
  const needle = normalize(query, toHebrew);
  const isPhrase = /\s/.test(query);
  if (!needle) return [];
  const keys = sources.map((source, index) => normalize(toHebrew ? source : getText(index), toHebrew));
  const matches = [];
  for (const [start, key] of keys.entries()) {
    let haystack = key;
    let end = start + 1;
    const maxLength = isPhrase ? key.length + needle.length : 0;
    while (end < keys.length && haystack.length < maxLength && !haystack.includes(needle)) {
      haystack += keys[end];
      end += 1;
    }
    const offset = haystack.indexOf(needle);
    if (offset >= 0 && offset < key.length) matches.push({ start, end });
  }
  return matches;
}

/** The search box. `editor` supplies the text, and shows the matches. */
export class SearchBar {
  matchedIndices = new Set();
  #matches = [];
  #position = -1;
  #normalizedWords = new Map();
  #editor;

  constructor(editor, signal) {
    this.#editor = editor;
    const input = getElement("query");
    input.value = "";
    input.addEventListener("input", () => this.#search(0), { signal });
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.#search(event.shiftKey ? -1 : 1);
    }, { signal });
    getElement("find-next").addEventListener("click", () => this.#search(1), { signal });
    getElement("find-previous").addEventListener("click", () => this.#search(-1), { signal });
    addEventListener("translated", () => this.#renderCount(), { signal });
    this.#renderCount();
  }

  #normalize = (text, toHebrew) => {
    const key = `${toHebrew}${text}`;
    if (!this.#normalizedWords.has(key)) this.#normalizedWords.set(key, normalizeForSearch(text, toHebrew));
    return this.#normalizedWords.get(key);
  };

  /** Selects the match after (1) or before (-1) the selected word. With 0, the selected word may match too. */
  #search(direction) {
    const { reviewDocument, corrections, selectedIndex } = this.#editor;
    const query = getElement("query").value.trim();
    const getText = (index) => corrections.getText(index);
    this.#matches = query ? findMatches(query, reviewDocument, getText, this.#normalize) : [];
    this.matchedIndices.clear();
    for (const { start, end } of this.#matches) {
      for (let index = start; index < end; index += 1) this.matchedIndices.add(index);
    }
    if (direction < 0) {
      const position = this.#matches.findLastIndex(({ start }) => start < selectedIndex);
      this.#position = position < 0 ? this.#matches.length - 1 : position;
    } else {
      this.#position = Math.max(this.#matches.findIndex(({ start }) => start >= selectedIndex + direction), 0);
    }
    if (this.#matches.length) this.#editor.select(this.#matches[this.#position].start);
    this.#editor.parallelText.refresh();
    this.#renderCount();
  }

  #renderCount() {
    const count = this.#matches.length;
    const text = count ? translate("matchCount", { position: this.#position + 1, count }) : translate("noMatch");
    getElement("match-count").textContent = text;
    getElement("search-results").hidden = !getElement("query").value.trim();
  }
}
