// Keeps decisions and the view in localStorage, under the hash of the text.

import { parseCorrections, serializeCorrections } from "./corrections_format.js";

const FORMAT_1_PREFIX = "warraq-review-";
const CORRECTIONS_PREFIX = "warraq-corrections-";
const VIEW_PREFIX = "warraq-view-";
const EMBEDDED_PREFIX = "warraq-embedded-";

const SKETCH_SIZE = 64;
const FNV_OFFSET_BASIS = 0x811c9dc5;
const FNV_PRIME = 0x01000193;
// The Jaccard similarity from which a stored text counts as an earlier version of this one.
const MIN_SIMILARITY = 0.6;
// Under the same title, the fraction of decisions whose words must still be present.
const MIN_RESOLVED_FRACTION = 0.5;

function hashString(text) {
  let hash = FNV_OFFSET_BASIS;
  for (let index = 0; index < text.length; index += 1) hash = Math.imul(hash ^ text.charCodeAt(index), FNV_PRIME);
  return hash >>> 0;
}

const selectSmallest = (hashes) => Array.from(Uint32Array.from(new Set(hashes)).sort().slice(0, SKETCH_SIZE));

/** Returns a bottom-k MinHash sketch of the word bigrams in `sources`. */
const computeSketch = (sources) => selectSmallest(sources.map((word, index) => hashString(word + sources[index + 1])));

function estimateSimilarity(first, second) {
  const sample = selectSmallest([...first, ...second]);
  return sample.filter((hash) => first.includes(hash) && second.includes(hash)).length / sample.length;
}

export class ReviewStorage {
  #document;
  #sketch;
  #isReadable = false;

  constructor(reviewDocument) {
    this.#document = reviewDocument;
    this.#sketch = computeSketch(reviewDocument.sources);
    this.key = CORRECTIONS_PREFIX + reviewDocument.id;
  }

  /** Returns this text's stored decisions, or null. If it throws, `save` refuses to overwrite them. */
  load() {
    this.#isReadable = false;
    const currentContent = localStorage.getItem(this.key);
    const content = currentContent
      ?? localStorage.getItem(FORMAT_1_PREFIX + (this.#document.format1?.document_id ?? this.#document.id));
    const decisions = content === null ? null : parseCorrections(content, this.#document);
    this.#isReadable = true;
    // Only migrated decisions can follow a later edit of the text. The format-1 record stays, for older pages.
    if (decisions && currentContent === null) this.save(decisions);
    return decisions;
  }

  /** Stores `decisions`, and returns whether the browser kept them. */
  save(decisions) {
    if (!this.#isReadable) return false;
    const metadata = { title: this.#document.title, sketch: this.#sketch, saved_at: Date.now() };
    try {
      localStorage.setItem(this.key, serializeCorrections(decisions, this.#document, metadata));
      return true;
    } catch {
      return false;
    }
  }

  #findEarlierVersion(resolveIndex) {
    const versions = [];
    for (const key of Object.keys(localStorage).filter((other) => other.startsWith(CORRECTIONS_PREFIX))) {
      try {
        const content = localStorage.getItem(key);
        const decisions = parseCorrections(content, this.#document);
        const { title, sketch, saved_at: savedAt } = JSON.parse(content);
        const hasSameTitle = title === this.#document.title;
        const countResolved = () => decisions.filter((decision) => resolveIndex(decision) !== null).length;
        const isRelated = estimateSimilarity(sketch, this.#sketch) >= MIN_SIMILARITY
          || (hasSameTitle && countResolved() >= MIN_RESOLVED_FRACTION * decisions.length);
        if (decisions.length && isRelated) versions.push({ key, decisions, hasSameTitle, savedAt });
      } catch {
        // A record of the other task or of a later format is not a candidate.
      }
    }
    versions.sort((first, second) => second.savedAt - first.savedAt);
    return versions.find(({ hasSameTitle }) => hasSameTitle) ?? versions[0];
  }

  /** Takes over the decisions and the view of an earlier version of this text, and returns the decisions. */
  inheritEarlierVersion(resolveIndex) {
    const version = this.#findEarlierVersion(resolveIndex);
    if (!version) return [];
    this.saveView(this.loadView(version.key.slice(CORRECTIONS_PREFIX.length)));
    // A record under the same title moves, since a copy for each edit would fill the quota.
    if (this.save(version.decisions) && version.hasSameTitle) localStorage.removeItem(version.key);
    return version.decisions;
  }

  /** Records that the page's embedded corrections, `content`, have been seen. Returns whether they are new. */
  registerEmbedded(content) {
    const key = EMBEDDED_PREFIX + this.#document.id;
    const hash = String(hashString(content));
    try {
      const isNew = localStorage.getItem(key) !== hash;
      localStorage.setItem(key, hash);
      return isNew;
    } catch {
      return true;
    }
  }

  /** Returns `{threshold, anchor}`, either of which may be missing. */
  loadView(documentId = this.#document.id) {
    try {
      return JSON.parse(localStorage.getItem(VIEW_PREFIX + documentId)) ?? {};
    } catch {
      return {};
    }
  }

  saveView(view) {
    try {
      localStorage.setItem(VIEW_PREFIX + this.#document.id, JSON.stringify({ ...view, version: 1 }));
    } catch {
      // `save` reports a browser without storage, once there is a decision to lose.
    }
  }
}
