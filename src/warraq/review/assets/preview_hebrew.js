// Previews a reading of a Judeo-Arabic word. A test compares the result with Python's `apply_reading`.

import { HEBREW_LETTER, TABLES, mapCharacters } from "./scripts.js";

const YIDDISH_LIGATURES = { "\u05f0": "\u05d5\u05d5", "\u05f1": "\u05d5\u05d9", "\u05f2": "\u05d9\u05d9" };
const DOT_OR_QUOTE = new RegExp(`[\\p{Mn}${TABLES.quotes}]`, "gu");
const LETTER_WITH_MARKS = /\u0621?[^\u0621\u064b-\u0652][\u0621\u064b-\u0652]*/g;
const NOT_IN_HEBREW_SPELLING = /['"\u064b-\u0652]/g;

/** Returns the letters of `word` without final forms, each with the brackets and spaces that follow it. */
export function parseHebrewWord(word) {
  const decomposed = word.replace(/[\ufb1d-\ufb4f]/g, (character) => character.normalize("NFKD"));
  const letters = [];
  for (const character of mapCharacters(decomposed, YIDDISH_LIGATURES).replace(DOT_OR_QUOTE, "")) {
    if (HEBREW_LETTER.test(character)) {
      letters.push({ letter: TABLES.nonFinalForms[character] ?? character, suffix: "" });
    } else if (letters.length) {
      letters.at(-1).suffix += character;
    }
  }
  return letters;
}

function findLongestMatch(first, second) {
  let longest = { firstStart: 0, secondStart: 0, length: 0 };
  for (let firstStart = 0; firstStart < first.length; firstStart += 1) {
    for (let secondStart = 0; secondStart < second.length; secondStart += 1) {
      let length = 0;
      while (firstStart + length < first.length && first[firstStart + length] === second[secondStart + length]) {
        length += 1;
      }
      if (length > longest.length) longest = { firstStart, secondStart, length };
    }
  }
  return longest;
}

/** Returns, for each character of `spelling`, the index of its letter in `letters`, which start at `offset`. */
function alignLetters(letters, spelling, offset = 0) {
  const { firstStart, secondStart, length } = findLongestMatch(letters, spelling);
  if (!length) {
    // A letter that the source omits goes with the letter before it.
    return Array.from(spelling, (_, index) => Math.max(offset + Math.min(index, letters.length - 1), 0));
  }
  const firstEnd = firstStart + length;
  return [
    ...alignLetters(letters.slice(0, firstStart), spelling.slice(0, secondStart), offset),
    ...Array.from({ length }, (_, index) => offset + firstStart + index),
    ...alignLetters(letters.slice(firstEnd), spelling.slice(secondStart + length), offset + firstEnd),
  ];
}

/** Splits `reading` into one segment for each character of `letters`. Some segments may be empty. */
function splitReading(letters, reading) {
  const clusters = reading.match(LETTER_WITH_MARKS) ?? [];
  const spelling = mapCharacters(reading, TABLES.arabicToHebrew).replace(NOT_IN_HEBREW_SPELLING, "");
  const segments = Array.from(letters, () => "");
  if (clusters.join("") !== reading || clusters.length !== spelling.length) return segments.with(0, reading);
  if (clusters.length === letters.length) return clusters;
  for (const [clusterIndex, letterIndex] of alignLetters(letters, spelling).entries()) {
    segments[letterIndex] += clusters[clusterIndex];
  }
  return segments;
}

/** Returns `reading` with the brackets and spaces of `word` after the corresponding letters. */
export function previewHebrewReading(word, reading) {
  const letters = parseHebrewWord(word);
  if (!letters.some(({ suffix }) => suffix)) return reading;
  let segments = splitReading(letters.map(({ letter }) => letter).join(""), reading);
  const losesWord = letters.slice(0, -1).some(({ suffix }, index) => {
    const [before, after] = [segments.slice(0, index + 1), segments.slice(index + 1)];
    return /\s/.test(suffix) && !(before.some(Boolean) && after.some(Boolean));
  });
  if (losesWord) segments = letters.map(({ letter }) => TABLES.hebrewToArabic[letter]);
  return letters.map(({ suffix }, index) => segments[index] + suffix).join("");
}
