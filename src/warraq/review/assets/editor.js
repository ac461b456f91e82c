// The editor: selection, decisions and their persistence. The offline page and the app both use it.

import { createAnchor } from "./anchors.js";
import { Corrections } from "./corrections.js";
import { parseCorrections } from "./corrections_format.js";
import { ReviewDocument } from "./document.js";
import { getElement, showError, showMessage } from "./dom.js";
import { bindExportMenu } from "./export_menu.js";
import { LocalizedError, translate } from "./i18n.js";
import { bindKeypad } from "./keypad.js";
import { collapseWhitespace, renderProgress, renderWordPanel } from "./panels.js";
import { ParallelText } from "./parallel_text.js";
import { HEBREW_LETTER, removeLayout } from "./scripts.js";
import { SearchBar } from "./search.js";
import { bindShortcuts } from "./shortcuts.js";
import { ReviewStorage } from "./storage.js";
import { validateReading } from "./validation.js";

const DEFAULT_THRESHOLD = 0.8;
const FINAL_CASE_ENDING = /[\u064c-\u0650](?=\u0651?$)/;

export class Editor {
  selectedIndex = -1;
  threshold = DEFAULT_THRESHOLD;
  /** True while there are decisions that are neither in the browser's storage nor in an exported file. */
  hasUnsavedChanges = false;
  #storage;
  #searchBar;
  #hooks;
  #listeners = new AbortController();

  /**
   * Shows `data`, the result of `ReviewDataBuilder`.
   *
   * `hooks` may have `onRender(rows)`, as for `ParallelText`, and `completeText(index, text)`, which returns what to
   * display for a decided word.
   */
  constructor(data, hooks = {}) {
    const { signal } = this.#listeners;
    this.#hooks = hooks;
    this.reviewDocument = new ReviewDocument(data);
    this.corrections = new Corrections(this.reviewDocument);
    this.#storage = new ReviewStorage(this.reviewDocument);
    document.title = data.title;
    getElement("title").textContent = data.title;
    document.body.dataset.task = data.task;

    const notice = this.#loadDecisions();
    this.#searchBar = new SearchBar(this, signal);
    this.parallelText = new ParallelText(getElement("lines"), this.reviewDocument, {
      getText: (index) => this.getDisplayText(index),
      getClasses: (index, isOutput) => this.#getWordClasses(index, isOutput),
      onRender: hooks.onRender,
    }, signal);
    this.#bindControls(signal);
    this.#bindWindowEvents(signal);
    bindExportMenu(this, signal);
    bindKeypad(this.reviewDocument, signal);
    bindShortcuts(this, signal);
    this.#restoreView();
    showMessage([notice, data.warning].join(" ").trim());
    // Merging them only once keeps a reload from restoring decisions that the user has undone.
    if (data.corrections && this.#storage.registerEmbedded(data.corrections)) this.importCorrections(data.corrections);
    getElement("lines").focus();
  }

  /** Removes the editor's listeners, so that another document can use the page. */
  close() {
    this.#saveView({ followScroll: true });
    this.#listeners.abort();
  }

  /** Returns a notice for the user, which is empty if there is nothing to report. */
  #loadDecisions() {
    const notices = [];
    try {
      let decisions = this.#storage.load();
      if (!decisions) {
        decisions = this.#storage.inheritEarlierVersion((decision) => this.corrections.resolveIndex(decision));
        if (decisions.length) notices.push(translate("inherited", { count: decisions.length }));
      }
      this.corrections.reset(decisions);
    } catch (error) {
      notices.push(translate(error instanceof LocalizedError ? "unreadableStorage" : "unsaved"));
    }
    return [...notices, this.#describeUnmatched()].join(" ").trim();
  }

  #describeUnmatched() {
    const count = this.corrections.countUnmatched();
    return count ? translate("unmatched", { count }) : "";
  }

  #restoreView() {
    const { threshold = DEFAULT_THRESHOLD, anchor } = this.#storage.loadView();
    this.threshold = threshold;
    getElement("threshold").value = threshold;
    this.#render();
    getElement("lines").scrollTop = 0;
    if (anchor) this.select(this.corrections.resolveIndex(anchor) ?? Math.min(anchor.index, this.#wordCount - 1));
  }

  #saveView({ followScroll = false } = {}) {
    const hasScrolled = followScroll && getElement("lines").scrollTop > 0;
    const index = hasScrolled ? this.parallelText.findWordOnScreen(this.selectedIndex) : this.selectedIndex;
    const anchor = index < 0 ? undefined : createAnchor(this.reviewDocument.sources, index);
    this.#storage.saveView({ threshold: this.threshold, anchor });
  }

  #bindControls(signal) {
    const listen = (id, type, listener) => getElement(id).addEventListener(type, listener, { signal });
    listen("next", "click", () => this.selectDoubtful(1));
    listen("previous", "click", () => this.selectDoubtful(-1));
    listen("keep-hebrew", "click", () => this.decide(this.#selectedWord.source));
    listen("everywhere", "change", () => this.#changeScope());
    listen("undo", "click", () => this.#undo());
    listen("redo", "click", () => this.#redo());
    listen("accept", "click", ({ detail: clickCount }) => {
      // The second click of a double click would accept the next word unseen.
      if (clickCount <= 1) this.#accept();
    });
    listen("typing", "submit", (event) => {
      event.preventDefault();
      if (this.#confirmSelectedWord()) getElement("lines").focus();
    });
    listen("lines", "click", ({ target }) => this.select(Number(target.dataset.index), { scrollMargin: 0 }));
    listen("lines", "mouseover", ({ target }) => this.parallelText.highlight("hovered", target.dataset.index));
    listen("threshold", "change", ({ target }) => {
      this.threshold = Number(target.value);
      this.parallelText.refresh();
      renderProgress(this);
      this.#saveView();
    });
  }

  #bindWindowEvents(signal) {
    addEventListener("translated", () => {
      this.#render({ keepDraft: true });
      this.#clearMessage();
    }, { signal });
    // Another tab has changed the decisions for the same text.
    addEventListener("storage", ({ key, newValue }) => {
      if (key !== this.#storage.key || newValue === null || this.hasUnsavedChanges) return;
      const keepDraft = this.#hasDraft;
      this.#loadDecisions();
      this.#render({ keepDraft });
    }, { signal });
    addEventListener("beforeunload", (event) => {
      if (!this.commitDraft() || this.hasUnsavedChanges) event.preventDefault();
    }, { signal });
    // A tablet's browser may discard a page without `beforeunload`.
    addEventListener("pagehide", () => {
      this.commitDraft();
      this.#saveView({ followScroll: true });
    }, { signal });
  }

  get #wordCount() {
    return this.reviewDocument.words.length;
  }

  get #selectedWord() {
    return this.reviewDocument.words[this.selectedIndex];
  }

  getDisplayText(index) {
    const decidedText = this.corrections.getDecidedText(index);
    if (decidedText === null) return this.reviewDocument.words[index].text;
    return this.#hooks.completeText?.(index, decidedText) ?? decidedText;
  }

  #getWordClasses(index, isOutput) {
    const flags = {
      doubtful: isOutput && this.corrections.isDoubtful(index, this.threshold),
      decided: isOutput && this.corrections.isDecided(index),
      hebrew: isOutput && HEBREW_LETTER.test(this.corrections.getText(index)),
      match: this.#searchBar.matchedIndices.has(index),
      selected: index === this.selectedIndex,
    };
    return Object.keys(flags).filter((name) => flags[name]);
  }

  #render({ keepDraft = false } = {}) {
    this.parallelText.refresh();
    renderProgress(this);
    renderWordPanel(this);
    if (!keepDraft) this.#resetDraft();
  }

  #clearMessage() {
    showError(this.hasUnsavedChanges ? translate("unsaved") : "");
  }

  #saveDecisions() {
    this.hasUnsavedChanges = !this.#storage.save(this.corrections.decisions);
    this.#render();
    this.#clearMessage();
  }

  markExported() {
    this.hasUnsavedChanges = false;
  }

  // The draft is what the user has typed in the reading field and not yet applied.

  get #hasDraft() {
    return Boolean(this.#selectedWord) && getElement("typed").value !== getElement("typed").defaultValue;
  }

  #resetDraft() {
    const text = this.#selectedWord ? collapseWhitespace(this.corrections.getText(this.selectedIndex)) : "";
    Object.assign(getElement("typed"), { defaultValue: text, value: text });
  }

  discardDraft() {
    this.#resetDraft();
    this.#clearMessage();
    getElement("lines").focus();
  }

  /** Applies the draft, if there is one. Returns false, and says why, if it is invalid. */
  commitDraft() {
    if (!this.#hasDraft) return true;
    const { source } = this.#selectedWord;
    const text = collapseWhitespace(getElement("typed").value);
    const errorKey = validateReading(removeLayout(text, source), removeLayout(source, source));
    if (errorKey) {
      showError(translate(errorKey));
      getElement("typed").focus();
      return false;
    }
    this.decide(text, { isTyped: true });
    return true;
  }

  /** Selects the word at `index`, if it exists and the draft is valid. */
  select(index, { scrollMargin } = {}) {
    if (!this.reviewDocument.words[index] || !this.commitDraft()) return;
    this.selectedIndex = index;
    // The box never stays ticked, so that each decision for all occurrences is deliberate.
    getElement("everywhere").checked = false;
    renderWordPanel(this);
    this.#resetDraft();
    this.#clearMessage();
    // Scroll last, since the panel's height depends on the word.
    this.parallelText.scrollToWord(index, scrollMargin);
    this.parallelText.highlight("selected", index);
    this.#saveView();
  }

  /** Selects the next (1) or previous (-1) doubtful word, wrapping around at the ends. */
  selectDoubtful(direction) {
    if (!this.commitDraft()) return;
    const start = this.selectedIndex < 0 && direction < 0 ? 0 : this.selectedIndex;
    for (let step = 1; step <= this.#wordCount; step += 1) {
      const index = (start + direction * step + this.#wordCount) % this.#wordCount;
      if (this.corrections.isDoubtful(index, this.threshold)) {
        this.select(index);
        return;
      }
    }
    if (!this.hasUnsavedChanges) showMessage(translate("noneLeft"));
  }

  /** Records `text` as the reading of the selected word, and of its other occurrences if that box is ticked. */
  decide(text, { isTyped = false } = {}) {
    const { source } = this.#selectedWord;
    const everywhere = getElement("everywhere").checked;
    let reading = removeLayout(text, source);
    if (reading === removeLayout(source, source)) {
      reading = null;
    } else if (everywhere && this.reviewDocument.hasVowels && !isTyped) {
      // The case ending depends on the sentence, so the diacritizer chooses it for each occurrence.
      reading = reading.replace(FINAL_CASE_ENDING, "");
    }
    this.corrections.add(this.selectedIndex, reading, everywhere);
    this.#saveDecisions();
  }

  /** Makes the draft, or else the displayed reading, a decision. Returns false if the draft is invalid. */
  #confirmSelectedWord() {
    if (this.#hasDraft) return this.commitDraft();
    if (!this.corrections.isDecided(this.selectedIndex)) this.decide(this.corrections.getText(this.selectedIndex));
    return true;
  }

  #accept() {
    if (this.#confirmSelectedWord()) this.selectDoubtful(1);
  }

  /** Applies a change of the "All occurrences" box to a word that is already decided. */
  #changeScope() {
    if (this.#hasDraft || !this.corrections.isDecided(this.selectedIndex)) return;
    const text = this.corrections.getText(this.selectedIndex);
    const lastDecision = this.corrections.decisions.at(-1);
    const isRetraction = !getElement("everywhere").checked && lastDecision.everywhere
      && this.corrections.resolveIndex(lastDecision) === this.selectedIndex;
    if (isRetraction) this.corrections.undo();
    this.decide(text);
  }

  #undo() {
    if (!this.commitDraft()) return;
    const index = this.corrections.undo();
    this.#saveDecisions();
    this.select(index);
  }

  #redo() {
    if (!this.commitDraft() || !this.corrections.canRedo) return;
    const index = this.corrections.redo();
    this.#saveDecisions();
    this.select(index);
  }

  /** Merges `content`, the text of a corrections file, and reports the result or the error. */
  importCorrections(content) {
    try {
      this.#mergeDecisions(parseCorrections(content, this.reviewDocument));
    } catch (error) {
      showError(error.message);
    }
  }

  #mergeDecisions(decisions) {
    if (decisions.length && decisions.every((decision) => this.corrections.resolveIndex(decision) === null)) {
      throw new LocalizedError("otherText");
    }
    const listTexts = () => this.reviewDocument.words.map((_, index) => this.corrections.getText(index));
    const previousTexts = listTexts();
    const added = this.corrections.merge(decisions);
    const changed = listTexts().filter((text, index) => text !== previousTexts[index]).length;
    this.#saveDecisions();
    const report = translate("merged", { added, duplicates: decisions.length - added, changed });
    const warning = this.hasUnsavedChanges ? translate("unsaved") : "";
    showMessage([report, this.#describeUnmatched(), warning].join(" ").trim());
  }
}
