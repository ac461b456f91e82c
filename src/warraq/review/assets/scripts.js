// Characters of the two scripts. The tables come from the Python package.

import { readEmbeddedJson } from "./dom.js";

export const TABLES = readEmbeddedJson("tables");

export const HEBREW_LETTER = /[\u05d0-\u05f2\ufb1d-\ufb4f]/;
export const ARABIC_LETTER = /[\u0621-\u063f\u0641-\u064a\u066e\u066f\u0671-\u06d3\u06d5\ufb50-\ufdfb\ufe80-\ufefc]/;
export const LINE_BREAK = /\r\n|[\r\n]/;

const BRACKET = new RegExp(`[${TABLES.brackets}]`, "g");
const HYPHEN = /[-\u05be]/g;
const LAYOUT = `[\\-\\u05be${TABLES.brackets}${TABLES.invisible}]`;
const ARTICLE_GAP = new RegExp(`^([^]*?)(${LAYOUT}*[\\s\\-\\u05be](?:[\\d.\\s]|${LAYOUT})*)([^]*)$`);
const ARTICLE_GAP_CHARACTER = new RegExp(`[\\d.\\s]|${LAYOUT}`, "g");

export const removeBrackets = (text) => text.replace(BRACKET, "");

/** Replaces each character that `table` has an entry for. */
export const mapCharacters = (text, table) => Array.from(text, (character) => table[character] ?? character).join("");

/** Returns [article, gap, noun] for a noun with a detached article, and [text] for any other word. */
export const splitArticle = (text) => text.match(ARTICLE_GAP)?.slice(1) ?? [text];

/** Writes a detached article against its noun, as `close_article_gap` does. */
export function closeArticleGap(text) {
  const [article, gap, noun] = splitArticle(text);
  if (gap === undefined) return text;
  if (!gap.includes("\n")) return article + gap.replace(/\s/g, "").replace(HYPHEN, "") + noun;
  const hasBrackets = removeBrackets(article + gap) !== article + gap;
  return hasBrackets ? text : gap.replace(HYPHEN, "") + article + noun;
}

/** Removes from `text` what belongs to one occurrence of `source`: brackets, and a detached article's gap. */
export function removeLayout(text, source) {
  return splitArticle(source).length > 1 ? text.replace(ARTICLE_GAP_CHARACTER, "") : removeBrackets(text);
}
