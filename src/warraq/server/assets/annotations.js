// Text that the server derives from the corrected result, on demand: romanized lines, and vowels for decided words.

import { createElement, showError } from "../../review/assets/dom.js";
import { requestTexts } from "./client.js";

const VOWEL_CONTEXT_WORD_COUNT = 10;

/** Splits `text` into characters, each with the Arabic marks that follow it. */
const splitClusters = (text) => text.match(/[^\u064b-\u0652][\u064b-\u0652]*/g) ?? [];

/** Caches an endpoint's results. Texts that are missing are requested together, and `onUpdate` is then called. */
class TextCache {
  #results = new Map();
  #missingTexts = [];
  #request;
  #onUpdate;

  constructor(request, onUpdate) {
    this.#request = request;
    this.#onUpdate = onUpdate;
  }

  /** Returns the result for `text`, or null while it is being requested. */
  get(text) {
    if (!this.#results.has(text)) {
      this.#results.set(text, null);
      if (!this.#missingTexts.length) setTimeout(() => this.#fetchMissing());
      this.#missingTexts.push(text);
    }
    return this.#results.get(text);
  }

  async #fetchMissing() {
    const texts = this.#missingTexts.splice(0);
    try {
      const results = await this.#request(texts);
      for (const [index, text] of texts.entries()) this.#results.set(text, results[index]);
      this.#onUpdate();
    } catch (error) {
      for (const text of texts) this.#results.delete(text);
      showError(error.message);
    }
  }
}

/** Returns the hooks of an `Editor` for `data` under `settings`. `getEditor` returns it once it exists. */
export function createEditorHooks(data, settings, getEditor) {
  const refresh = () => getEditor().parallelText.refresh();
  const hooks = {};
  if (settings.romanization) {
    const options = { scheme: settings.romanization };
    const cache = new TextCache((texts) => requestTexts("editor/romanize", texts, options), refresh);
    hooks.onRender = (rows) => {
      for (const { element, wordIndices, text } of rows) {
        if (!wordIndices.length) continue;
        const cell = element.querySelector(".romanized")
          ?? element.appendChild(createElement("div", { className: "romanized", dir: "ltr", lang: "ar-Latn" }));
        cell.textContent = cache.get(text) ?? cell.textContent;
      }
    };
  }
  if (data.vowels) {
    const cache = new TextCache((texts) => requestTexts("v1/diacritize", texts), refresh);
    const joinWords = (start, end) => (
      data.texts.slice(start, end).map((word, offset) => word + data.gaps[start + offset + 1]).join("")
    );
    hooks.completeText = (index, text) => {
      const start = Math.max(index - VOWEL_CONTEXT_WORD_COUNT, 0);
      const end = Math.min(index + VOWEL_CONTEXT_WORD_COUNT + 1, data.texts.length);
      const before = joinWords(start, index);
      const vocalised = cache.get(before + text + data.gaps[index + 1] + joinWords(index + 1, end));
      // The diacritizer only inserts marks, so counting letters with their marks finds the word again.
      const offset = splitClusters(before).length;
      return vocalised && splitClusters(vocalised).slice(offset, offset + splitClusters(text).length).join("");
    };
  }
  return hooks;
}
