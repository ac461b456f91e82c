// The user's decisions, and the text that results from them.

import { AnchorResolver } from "./anchors.js";
import { createDecision } from "./corrections_format.js";

const getDecisionId = ({ time, source, reading, everywhere }) => JSON.stringify([time, source, reading, everywhere]);

export class Corrections {
  /** Every decision, oldest first. Those whose word is no longer in the text are kept too. */
  decisions = [];
  /** By glossary key, the latest decision for all occurrences. */
  entries = new Map();
  /** By word index, the latest decision for that occurrence alone. It takes priority over `entries`. */
  #singleDecisions = new Map();
  #undoStack = [];
  #redoStack = [];
  #indexCache = new WeakMap();
  #document;
  #resolver;
  #glossaryKeys;

  constructor(reviewDocument) {
    this.#document = reviewDocument;
    this.#resolver = new AnchorResolver(reviewDocument.sources);
    this.#glossaryKeys = new Set(reviewDocument.glossaryRows.map(([, , key]) => key));
  }

  /** Returns the index of the word that `anchor`, or a decision, refers to, or null. */
  resolveIndex(anchor) {
    if (!this.#indexCache.has(anchor)) this.#indexCache.set(anchor, this.#resolver.resolve(anchor));
    return this.#indexCache.get(anchor);
  }

  #replay(decisions) {
    this.decisions = decisions.toSorted((first, second) => first.time - second.time);
    this.entries.clear();
    this.#singleDecisions.clear();
    for (const decision of this.decisions) {
      const index = this.resolveIndex(decision);
      if (decision.everywhere) {
        this.entries.set(decision.key, decision);
        this.#singleDecisions.delete(index);
      } else if (index !== null) {
        this.#singleDecisions.set(index, decision);
      }
    }
  }

  reset(decisions) {
    this.#undoStack = [];
    this.#redoStack = [];
    this.#replay(decisions);
  }

  /** Returns the text that the decisions give the word at `index`, or null if none applies. */
  getDecidedText(index) {
    const word = this.#document.words[index];
    const decision = this.#singleDecisions.get(index);
    if (decision) return this.#document.previewDecision(word, decision.reading);
    if (!this.entries.size) return null;
    const lookup = word.lookups.find(([key]) => this.entries.has(key) || this.#glossaryKeys.has(key));
    const entry = this.entries.get(lookup?.[0]);
    return entry ? this.#document.previewEntry(word, lookup, entry.reading) : null;
  }

  getText(index) {
    return this.getDecidedText(index) ?? this.#document.words[index].text;
  }

  isDecided(index) {
    return this.getDecidedText(index) !== null;
  }

  isDoubtful(index, threshold) {
    return this.#document.words[index].score < threshold && !this.isDecided(index);
  }

  countUnmatched() {
    return this.decisions.filter((decision) => !decision.everywhere && this.resolveIndex(decision) === null).length;
  }

  #addBatch(batch) {
    this.#undoStack.push(batch);
    this.#replay([...this.decisions, ...batch]);
  }

  /** Records `reading` for the word at `index`. A null `reading` keeps the word as it is in the source. */
  add(index, reading, everywhere) {
    // A backup from a machine whose clock is ahead must not override a later decision.
    const time = Math.max(Date.now(), (this.decisions.at(-1)?.time ?? 0) + 1);
    this.#redoStack = [];
    this.#addBatch([createDecision(this.#document, index, { reading, everywhere, time })]);
  }

  /** Adds those of `decisions` that are new, as one step of undo, and returns their count. */
  merge(decisions) {
    const knownIds = new Set(this.decisions.map(getDecisionId));
    const batch = decisions.filter((decision) => !knownIds.has(getDecisionId(decision)));
    if (batch.length) this.#addBatch(batch);
    return batch.length;
  }

  get canRedo() {
    return this.#redoStack.length > 0;
  }

  /** Reverts the last step, and returns the index of its word or null. */
  undo() {
    const batch = this.#undoStack.pop() ?? this.decisions.slice(-1);
    const removed = new Set(batch);
    this.#redoStack.push(batch);
    this.#replay(this.decisions.filter((decision) => !removed.has(decision)));
    return this.resolveIndex(batch.at(-1));
  }

  /** Repeats the last reverted step, and returns the index of its word or null. */
  redo() {
    const batch = this.#redoStack.pop();
    this.#addBatch(batch);
    return this.resolveIndex(batch.at(-1));
  }
}
