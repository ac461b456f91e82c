// The model's result for one document, as `ReviewDataBuilder` serialises it.

import { previewArabicReading, previewArabicReplacement } from "./preview_arabic.js";
import { parseHebrewWord, previewHebrewReading } from "./preview_hebrew.js";
import { TABLES, closeArticleGap, mapCharacters, removeLayout, splitArticle } from "./scripts.js";

export class ReviewDocument {
  constructor(data) {
    this.id = data.id;
    // An `OffsetMigration`, for a file from which format 1 extracted another text.
    this.format1 = data.format_1 ?? null;
    this.title = data.title;
    this.task = data.task;
    this.isDiacritization = data.task === "diacritization";
    this.hasVowels = data.vowels;
    this.joinsArticles = data.join_articles;
    /** The rows of the glossary that the model ran with, as [source, reading, key]. A phrase's key is null. */
    this.glossaryRows = data.glossary;
    /** By line index, the name of the part that starts there, such as "header". */
    this.partLabels = new Map(data.labels);
    /** Bible quotations, as [first word index, last word index, English reference, Arabic reference]. */
    this.citations = data.citations;

    /** `gaps[index]` precedes `words[index]`, and the last gap ends the text. */
    this.sourceGaps = data.gaps;
    this.outputGaps = Object.assign([...data.gaps], data.output_gaps);
    this.sources = data.sources;
    const lookupsBySource = new Map(data.lookups);
    for (const source of data.sources) {
      if (lookupsBySource.has(source)) continue;
      lookupsBySource.set(source, [[mapCharacters(source, TABLES.nonFinalForms), 0, source.length]]);
    }
    const phraseIndices = new Set(data.phrase_indices);
    this.words = data.sources.map((source, index) => ({
      source,
      text: data.texts[index],
      score: data.scores[index],
      alternatives: data.alternatives[index] ?? [],
      /** The slices of `source` that a glossary looks up, as [key, start, end], in order of priority. */
      lookups: phraseIndices.has(index) ? [] : lookupsBySource.get(source),
    }));
  }

  countOccurrences(key) {
    return this.words.reduce((count, { lookups }) => count + lookups.some((lookup) => lookup[0] === key), 0);
  }

  /** Returns the model's text for a word with a detached article, as [article, gap, noun]. */
  splitOutputArticle({ source, text }) {
    if (!this.joinsArticles && splitArticle(text).length > 1) return splitArticle(text);
    const [article, gap] = splitArticle(source);
    const letters = parseHebrewWord(article).map(({ letter }) => TABLES.hebrewToArabic[letter]).join("");
    return [previewHebrewReading(article, letters), gap, removeLayout(text, source).slice(letters.length)];
  }

  #finishText(word, text) {
    const isJoined = this.joinsArticles && text !== word.source && splitArticle(word.source).length > 1;
    return isJoined ? closeArticleGap(text) : text;
  }

  /** Returns the text of `word` under a decision for this occurrence. A null `reading` keeps the source. */
  previewDecision(word, reading) {
    if (reading === null) return word.source;
    if (reading === removeLayout(word.text, word.source)) return word.text;
    if (this.isDiacritization) return previewArabicReplacement(word.source, reading);
    return this.#finishText(word, previewHebrewReading(word.source, reading));
  }

  /** Returns the text of `word` under a glossary entry for one of its `lookups`, or null if that does not apply. */
  previewEntry(word, [, start, end], reading) {
    const slice = word.source.slice(start, end);
    const previewReading = this.isDiacritization ? previewArabicReading : previewHebrewReading;
    const text = reading === null ? slice : previewReading(slice, reading);
    if (text === null) return null;
    const prefix = start ? this.splitOutputArticle(word).slice(0, 2).join("") : "";
    return this.#finishText(word, prefix + text + word.source.slice(end));
  }
}
