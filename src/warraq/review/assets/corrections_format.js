// Reads and writes corrections. `decoding_corrections.py` reads the same formats.

import { createAnchor } from "./anchors.js";
import { LocalizedError } from "./i18n.js";
import { removeLayout, splitArticle } from "./scripts.js";
import { isFormula } from "./validation.js";

const FORMAT_NAME = "warraq-corrections";
// Raise this, and add a migration here and in Python, when stored corrections would change their meaning.
const FORMAT_VERSION = 2;

const countCodePoints = (text) => [...text].length;
const isStringArray = (value) => Array.isArray(value) && value.every((item) => typeof item === "string");
const hasReading = (decision) => (
  decision?.reading === null || (typeof decision?.reading === "string" && !isFormula(decision.reading))
);
const isFormat1Decision = (decision) => hasReading(decision) && Number.isInteger(decision.start);
const isDecision = (decision) => (
  hasReading(decision)
  && [decision.time, decision.index, decision.word_count].every(Number.isInteger)
  && [decision.before, decision.after, [decision.source, decision.key]].every(isStringArray)
);

/** Creates a decision for the word at `index`. `time` orders decisions when two copies are merged. */
export function createDecision(reviewDocument, index, { reading, everywhere, time }) {
  const key = reviewDocument.words[index].lookups[0]?.[0] ?? "";
  return { ...createAnchor(reviewDocument.sources, index), key, reading, everywhere, time };
}

/** Maps the code point offset of each format-1 word to its index. There, a detached article was its own word. */
function mapFormat1Offsets({ words, sourceGaps }) {
  const targets = new Map();
  let offset = 0;
  for (const [index, { source }] of words.entries()) {
    offset += countCodePoints(sourceGaps[index]);
    const [article, gap] = splitArticle(source);
    targets.set(offset, { index, partIndex: gap ? 0 : null });
    if (gap) targets.set(offset + countCodePoints(article + gap), { index, partIndex: 2 });
    offset += countCodePoints(source);
  }
  return targets;
}

/** Converts format 1, whose decisions are `{start, reading, everywhere}` with offsets into one exact text. */
function migrateFormat1(oldDecisions, reviewDocument) {
  const targets = mapFormat1Offsets(reviewDocument);
  const partsByIndex = new Map();
  let decisions = [];
  // Format 1 has no timestamps. Positions keep its order, and sort before every real time.
  for (const [time, { start, reading, everywhere }] of oldDecisions.entries()) {
    if (!targets.has(start)) {
      // An anchor without a word never resolves, so the editor reports the decision as unmatched.
      const anchor = { source: "", index: 0, word_count: 0, before: [], after: [] };
      decisions.push({ ...anchor, key: "", reading, everywhere: false, time });
      continue;
    }
    const { index, partIndex } = targets.get(start);
    const word = reviewDocument.words[index];
    const bareReading = reading && removeLayout(reading, word.source);
    const decision = createDecision(reviewDocument, index, { reading: bareReading, everywhere: !!everywhere, time });
    if (partIndex === null) {
      // In format 1, a decision for all occurrences replaced the earlier decisions for single ones.
      if (everywhere) decisions = decisions.filter((earlier) => earlier.everywhere || earlier.key !== decision.key);
      decisions.push(decision);
      continue;
    }
    const partSource = splitArticle(word.source)[partIndex];
    const nounLookup = word.lookups.find(([, sliceStart]) => sliceStart);
    if (everywhere && partIndex && nounLookup) decisions.push({ ...decision, source: partSource, key: nounLookup[0] });
    const parts = partsByIndex.get(index) ?? reviewDocument.splitOutputArticle(word);
    parts[partIndex] = reading ?? partSource;
    partsByIndex.set(index, parts);
    decisions.push({ ...decision, reading: removeLayout(parts.join(""), word.source), everywhere: false });
  }
  return decisions;
}

/** Moves a format-1 decision to the current text. Its `start` becomes -1 if its word no longer exists. */
function shiftDecision(decision, ranges) {
  const range = ranges.find(([start, end]) => start <= decision.start && decision.start < end);
  return { ...decision, start: range ? decision.start + range[2] : -1 };
}

/** Returns the decisions in `content`, a JSON string of any format, or throws a LocalizedError. */
export function parseCorrections(content, reviewDocument) {
  let stored;
  try {
    stored = JSON.parse(content);
  } catch {
    throw new LocalizedError("notCorrections");
  }
  if (stored?.format !== FORMAT_NAME) throw new LocalizedError("notCorrections");
  if (stored.version > FORMAT_VERSION) throw new LocalizedError("laterVersion", { version: stored.version });
  const isValid = stored.version === 1 ? isFormat1Decision : isDecision;
  if (!Array.isArray(stored.decisions) || !stored.decisions.every(isValid)) throw new LocalizedError("notCorrections");
  if (stored.version === 1) {
    const { format1 } = reviewDocument;
    if (format1 && stored.book === format1.document_id) {
      return migrateFormat1(stored.decisions.map((old) => shiftDecision(old, format1.ranges)), reviewDocument);
    }
    if (stored.book !== reviewDocument.id) throw new LocalizedError("otherTextFormat1");
    return migrateFormat1(stored.decisions, reviewDocument);
  }
  if (stored.task !== reviewDocument.task) throw new LocalizedError("otherTask");
  return stored.decisions;
}

export function serializeCorrections(decisions, { task }, extraFields = {}) {
  return JSON.stringify({ format: FORMAT_NAME, version: FORMAT_VERSION, task, ...extraFields, decisions });
}
