// Splits a document into the rows of the parallel text.

import { LINE_BREAK } from "./scripts.js";

// A long line wraps to a new row at the first punctuation after the soft limit, and at the hard limit without any.
const SOFT_WORD_LIMIT = 24;
const HARD_WORD_LIMIT = 48;
const ENDS_IN_PUNCTUATION = /[.:;,?!،؛؟]\s+$/;

const splitLines = (text) => (text === " " ? [text] : text.split(LINE_BREAK));

/**
 * Returns rows of `{lineIndex, isContinuation, tokens}`, without the blank ones.
 *
 * A token is a gap, `{source, output}`, or a word, `{wordIndex, fragmentIndex}`. A noun whose detached article ends
 * the previous line has a fragment on each line.
 */
export function splitRows({ sources, sourceGaps, outputGaps }) {
  const rows = [];
  let lineIndex = -1;
  let wordCount = 0;
  const startRow = (isContinuation) => {
    if (!isContinuation) lineIndex += 1;
    rows.push({ lineIndex, isContinuation, tokens: [] });
    wordCount = 0;
  };
  const addTokens = (tokens) => {
    for (const [index, token] of tokens.entries()) {
      if (index) startRow(false);
      rows.at(-1).tokens.push(token);
    }
  };

  startRow(false);
  for (const [wordIndex, gap] of sourceGaps.entries()) {
    const outputs = splitLines(outputGaps[wordIndex]);
    addTokens(splitLines(gap).map((source, index) => ({ source, output: outputs[index] ?? "" })));
    if (wordIndex === sources.length) break;
    const isTooLong = wordCount >= HARD_WORD_LIMIT || (wordCount >= SOFT_WORD_LIMIT && ENDS_IN_PUNCTUATION.test(gap));
    if (isTooLong) startRow(true);
    addTokens(splitLines(sources[wordIndex]).map((_, fragmentIndex) => ({ wordIndex, fragmentIndex })));
    wordCount += 1;
  }
  return rows.filter(({ tokens }) => tokens.some((token) => "wordIndex" in token || token.source.trim()));
}
