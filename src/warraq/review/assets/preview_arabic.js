// Previews a vocalisation of an Arabic word. A test compares the result with Python's `apply_reading`.

import { ARABIC_LETTER } from "./scripts.js";

const SHADDA = "\u0651";
const FATHA = "\u064e";
const FATHATAN = "\u064b";
export const DAGGER_ALIF = "\u0670";
const LAM = "\u0644";
const ALIFS = ["\u0627", "\u0649"];
const ALIF_MADDA = "\u0622";
export const VOWEL = /[\u064b-\u0650\u0652]/g;
export const ARABIC_MARK = /[\u064b-\u0652]/g;
const LEADING_MARKS = /^[\u064b-\u0655]*/;
const TYPED_LETTER = new RegExp(`(${ARABIC_LETTER.source}[\\u0653-\\u0655${SHADDA}]*)`);
const ARTICLE = /^(?:[وفبكتأ]{0,3}ال|[وفأ]{0,2}لل)(?=.)/;

/** Splits `word` into typed letters. A ligature holds several letters, and the one at `carrier` takes its marks. */
function splitTypedLetters(word) {
  const [, ...parts] = word.split(TYPED_LETTER);
  const typedLetters = [];
  for (let index = 0; index < parts.length; index += 2) {
    const [head, tail] = parts.slice(index, index + 2);
    const letters = head.normalize("NFKC").match(/\p{L}/gu);
    const endsInAlif = letters.length > 1 && [...ALIFS, ALIF_MADDA].includes(letters.at(-1));
    typedLetters.push({ head, tail, letters, carrier: letters.length - (endsInAlif ? 2 : 1) });
  }
  return typedLetters;
}

function extractMarks(text) {
  return {
    shadda: text.includes(SHADDA) ? SHADDA : "",
    vowel: text.match(VOWEL)?.at(-1) ?? "",
    daggerAlif: text.includes(DAGGER_ALIF) ? DAGGER_ALIF : "",
  };
}

/** Returns each letter with its marks. Marks that are typed on an alif for the letter before it move there. */
export function parseArabicWord(word) {
  const parsed = splitTypedLetters(word).flatMap(({ head, tail, letters, carrier }) => (
    letters.map((letter, index) => ({ letter, ...extractMarks(index === carrier ? head + tail : "") }))
  ));
  const articleLength = parsed.map(({ letter }) => letter).join("").match(ARTICLE)?.[0].length;
  for (const [index, current] of parsed.entries()) {
    const previous = parsed[index - 1];
    if (!previous || !ALIFS.includes(current.letter)) continue;
    if (previous.letter === LAM) {
      previous.shadda ||= current.shadda;
      current.shadda = "";
    }
    const isTanwin = current.vowel === FATHATAN && ["", FATHA].includes(previous.vowel);
    const isLamVowel = current.vowel === FATHA && previous.letter === LAM && !previous.vowel && index !== articleLength;
    if (isTanwin || isLamVowel) {
      previous.vowel = current.vowel;
      current.vowel = "";
    }
  }
  return parsed;
}

/** Returns `word` with the marks of `reading` added, or null if the two disagree on a vowel. */
export function previewArabicReading(word, reading) {
  const existing = parseArabicWord(word);
  const requested = parseArabicWord(reading);
  if (existing.length !== requested.length) return null;
  if (existing.some(({ vowel }, index) => vowel && requested[index].vowel && vowel !== requested[index].vowel)) {
    return null;
  }
  let text = "";
  let offset = 0;
  for (const { head, tail, letters, carrier } of splitTypedLetters(word)) {
    const index = offset + carrier;
    const typed = extractMarks(head + tail);
    const getNewMark = (name) => (typed[name] || existing[index][name] ? "" : requested[index][name]);
    text += head + getNewMark("shadda") + getNewMark("vowel");
    text += tail.replace(LEADING_MARKS, (marks) => marks + getNewMark("daggerAlif"));
    offset += letters.length;
  }
  return text;
}

/** Returns `word` with exactly the marks of `reading`, even where the source has others. */
export function previewArabicReplacement(word, reading) {
  const listMarks = (text) => parseArabicWord(text).map(({ shadda, vowel }) => shadda + vowel).join();
  const text = previewArabicReading(word, reading);
  if (text !== null && listMarks(text) === listMarks(reading)) return text;
  return previewArabicReading(word.replace(ARABIC_MARK, ""), reading);
}
