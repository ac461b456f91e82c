// The source beside the result. The whole text is in the DOM, for printing, but only visible words have elements.

import { createElement } from "./dom.js";
import { getLanguage, translate } from "./i18n.js";
import { splitRows } from "./lines.js";
import { ARABIC_LETTER, HEBREW_LETTER, LINE_BREAK } from "./scripts.js";

const ROWS_PER_SECTION = 30;
const RENDER_MARGIN = "600px";
// A selected word closer than this to the top or bottom edge is scrolled to the centre.
const SCROLL_MARGIN_PIXELS = 40;

const isWordToken = (token) => "wordIndex" in token;

export class ParallelText {
  #rowsBySection = new Map();
  #sectionsByWord = [];
  #visibleSections = new Set();
  #container;
  #document;
  #view;
  #citationsByLastWord;
  #quotedIndices = new Set();

  /**
   * `view` has `getText(index)` and `getClasses(index, isOutput)`. Its optional `onRender(rows)` receives the visible
   * rows as `{element, wordIndices, text}`.
   */
  constructor(container, reviewDocument, view, signal) {
    this.#container = container;
    this.#document = reviewDocument;
    this.#view = view;
    this.#citationsByLastWord = new Map(reviewDocument.citations.map(([, last, ...names]) => [last, names]));
    for (const [first, last] of reviewDocument.citations) {
      for (let index = first; index <= last; index += 1) this.#quotedIndices.add(index);
    }

    const observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) this.#setVisible(target, isIntersecting);
    }, { root: container, rootMargin: RENDER_MARGIN });
    signal.addEventListener("abort", () => observer.disconnect());
    addEventListener("beforeprint", () => {
      for (const section of this.#rowsBySection.keys()) this.#render(section);
    }, { signal });

    container.replaceChildren();
    const rows = splitRows(reviewDocument);
    const labels = [...reviewDocument.partLabels];
    for (let start = 0; start < rows.length; start += ROWS_PER_SECTION) {
      const section = this.#createSection(rows.slice(start, start + ROWS_PER_SECTION), labels);
      this.#render(section);
      container.append(section);
      observer.observe(section);
    }
  }

  /** Consumes from `labels`, pairs of line index and label, those that start within `rows`. */
  #createSection(rows, labels) {
    const section = createElement("section");
    for (const row of rows) {
      while (labels[0]?.[0] <= row.lineIndex) {
        const [, label] = labels.shift();
        section.appendChild(createElement("h2", {}, translate(label))).dataset.text = label;
      }
      row.wordIndices = row.tokens.filter(isWordToken).map(({ wordIndex }) => wordIndex);
      const hasRtlGap = row.tokens.some(({ source = "" }) => HEBREW_LETTER.test(source) || ARABIC_LETTER.test(source));
      const dir = row.wordIndices.length || hasRtlGap ? "rtl" : "ltr";
      const sourceLanguage = this.#document.isDiacritization ? "ar" : "jrb";
      const source = createElement("div", { className: "source", dir, lang: sourceLanguage });
      const output = createElement("div", { className: "output", dir, lang: "ar" });
      row.element = section.appendChild(createElement("div", { className: "line" }, source, output));
      row.element.dataset.number = row.isContinuation ? "" : row.lineIndex + 1;
      for (const index of row.wordIndices) this.#sectionsByWord[index] = section;
    }
    this.#rowsBySection.set(section, rows);
    return section;
  }

  #setVisible(section, isVisible) {
    if (isVisible === this.#visibleSections.has(section)) return;
    if (isVisible) this.#visibleSections.add(section);
    else this.#visibleSections.delete(section);
    this.#render(section);
  }

  #getTokenText(token, isOutput) {
    if (!isWordToken(token)) return isOutput ? token.output : token.source;
    const text = isOutput ? this.#view.getText(token.wordIndex) : this.#document.sources[token.wordIndex];
    return text.split(LINE_BREAK)[token.fragmentIndex] ?? "";
  }

  #createNodes(token, isOutput) {
    const text = this.#getTokenText(token, isOutput);
    if (!isWordToken(token)) return [text];
    const { wordIndex } = token;
    const word = createElement("span", { className: this.#view.getClasses(wordIndex, isOutput).join(" ") }, text);
    word.dataset.index = wordIndex;
    if (!isOutput && this.#quotedIndices.has(wordIndex)) word.classList.add("quoted");
    const names = !isOutput && this.#citationsByLastWord.get(wordIndex);
    return names ? [word, createElement("cite", { dir: "auto" }, names[getLanguage() === "ar" ? 1 : 0])] : [word];
  }

  #render(section) {
    const rows = this.#rowsBySection.get(section);
    const isVisible = this.#visibleSections.has(section);
    const joinTokens = (tokens, isOutput) => tokens.map((token) => this.#getTokenText(token, isOutput)).join("");
    for (const { element, tokens } of rows) {
      for (const isOutput of [false, true]) {
        const cell = element.children[Number(isOutput)];
        if (isVisible) cell.replaceChildren(...tokens.flatMap((token) => this.#createNodes(token, isOutput)));
        else cell.textContent = joinTokens(tokens, isOutput);
      }
    }
    if (isVisible) this.#view.onRender?.(rows.map((row) => ({ ...row, text: joinTokens(row.tokens, true) })));
  }

  /** Renders the visible sections again. The others are rendered when they become visible or are printed. */
  refresh() {
    for (const section of this.#visibleSections) this.#render(section);
  }

  #findElements(index) {
    return [...this.#container.querySelectorAll(`[data-index="${index}"]`)];
  }

  /** Moves `className` to the word at `index`, in both columns. */
  highlight(className, index) {
    for (const word of this.#container.querySelectorAll(`.${className}`)) word.classList.remove(className);
    for (const word of this.#findElements(index)) word.classList.add(className);
  }

  #isInViewport(element, margin = 0) {
    const viewport = this.#container.getBoundingClientRect();
    const { top, bottom } = element.getBoundingClientRect();
    return top >= viewport.top + margin && bottom <= viewport.bottom - margin;
  }

  scrollToWord(index, margin = SCROLL_MARGIN_PIXELS) {
    this.#setVisible(this.#sectionsByWord[index], true);
    const word = this.#findElements(index).at(-1);
    if (!this.#isInViewport(word, margin)) word.scrollIntoView({ block: "center" });
  }

  /** Returns `preferredIndex` if that word is on screen, and otherwise the index of the middle word on screen. */
  findWordOnScreen(preferredIndex) {
    if (this.#findElements(preferredIndex).some((word) => this.#isInViewport(word))) return preferredIndex;
    const renderedWords = [...this.#container.querySelectorAll(".output [data-index]")];
    const words = renderedWords.filter((word) => this.#isInViewport(word));
    return words.length ? Number(words[Math.floor(words.length / 2)].dataset.index) : preferredIndex;
  }
}
