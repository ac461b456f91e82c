// Finds a word again after the text around it has changed. `text_anchors.py` is the same algorithm in Python.

import { removeBrackets } from "./scripts.js";

const CONTEXT_LENGTH = 5;

/** Describes the word at `index` of `sources` by its position and its neighbours, nearest first. */
export function createAnchor(sources, index) {
  return {
    source: sources[index],
    index,
    word_count: sources.length,
    before: sources.slice(Math.max(index - CONTEXT_LENGTH, 0), index).reverse(),
    after: sources.slice(index + 1, index + 1 + CONTEXT_LENGTH),
  };
}

export class AnchorResolver {
  #sources;
  #indicesByWord;

  constructor(sources) {
    this.#sources = sources;
  }

  /** Scores 2 for each neighbour at its recorded distance, and 1 for each that is one word off. */
  #scoreContext({ before, after }, index) {
    let score = 0;
    for (const [neighbours, direction] of [[before, -1], [after, 1]]) {
      for (const [offset, neighbour] of neighbours.entries()) {
        const isAt = (distance) => distance > 0 && this.#sources[index + direction * distance] === neighbour;
        score += isAt(offset + 1) ? 2 : Number(isAt(offset) || isAt(offset + 2));
      }
    }
    return score;
  }

  /** Returns the index of the word that `anchor` describes, or null if it is no longer in the text. */
  resolve(anchor) {
    const word = removeBrackets(anchor.source);
    const neighbourCount = anchor.before.length + anchor.after.length;
    const shiftedIndex = anchor.index + this.#sources.length - anchor.word_count;
    const selectBest = (indices) => {
      let best = null;
      for (const index of indices) {
        const score = this.#scoreContext(anchor, index);
        const distance = Math.min(Math.abs(index - anchor.index), Math.abs(index - shiftedIndex));
        const isBetter = !best || score > best.score || (score === best.score && distance < best.distance);
        if (score >= neighbourCount && isBetter) best = { index, score, distance };
      }
      return best?.index ?? null;
    };

    // After edits on one side only, a word keeps its distance from the start or from the end.
    const expectedIndices = [anchor.index, shiftedIndex].filter(
      (index) => word && removeBrackets(this.#sources[index] ?? "") === word,
    );
    const index = selectBest(expectedIndices);
    if (index !== null || !neighbourCount) return index;
    this.#indicesByWord ??= Map.groupBy(this.#sources.keys(), (other) => removeBrackets(this.#sources[other]));
    return selectBest(this.#indicesByWord.get(word) ?? []);
  }
}
