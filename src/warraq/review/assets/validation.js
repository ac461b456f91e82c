// Checks a reading that the user typed.

import { ARABIC_MARK, DAGGER_ALIF, VOWEL } from "./preview_arabic.js";
import { ARABIC_LETTER, HEBREW_LETTER, removeBrackets } from "./scripts.js";

// An exported glossary may be opened in a spreadsheet.
const FORMULA_PREFIX = /^\s*[=+\-@＝＋－＠]/;

export const isFormula = (reading) => FORMULA_PREFIX.test(removeBrackets(reading));

function validateVocalisation(reading, source) {
  const removeMarks = (text) => text.replace(ARABIC_MARK, "").replace(/[\u0640\p{Cf}]/gu, "");
  // A dagger alif may be added, but one in the source is part of its spelling.
  const spelling = source.includes(DAGGER_ALIF) ? reading : reading.replaceAll(DAGGER_ALIF, "");
  if (removeMarks(spelling) !== removeMarks(source)) return "lettersChanged";
  const [leadingMarks, ...marksByLetter] = reading.split(ARABIC_LETTER);
  if (/\p{Mn}/u.test(leadingMarks)) return "leadingMark";
  const hasRepeatedMark = marksByLetter.some((marks) => marks.match(VOWEL)?.length > 1 || /\u0651.*\u0651/.test(marks));
  return hasRepeatedMark ? "repeatedMark" : null;
}

/** Returns the key of the message that says why `reading` is invalid for `source`, or null if it is valid. */
export function validateReading(reading, source) {
  if (!HEBREW_LETTER.test(source)) return validateVocalisation(reading, source);
  if (![ARABIC_LETTER, HEBREW_LETTER, /^\p{Nd}+$/u].some((pattern) => pattern.test(reading))) return "noLetters";
  return isFormula(reading) ? "formula" : null;
}
