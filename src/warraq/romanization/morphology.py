"""Find the proclitics, the article and the case ending of a word that is given as phonemes.

Patterns decide first. `exceptions.tsv` lists the stems for which counts in vocalised books contradict them.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from .phonemes import NUNATION, SHORT_VOWELS, TA_MARBUTA, VOWELS, WASLA

EXCEPTIONS_PATH = Path(__file__).with_name("exceptions.tsv")
# Labels in the exception table.
HAS_PROCLITIC, HAS_NO_PROCLITIC, NOUN, VERB = "proclitic", "radical", "noun", "verb"
Exceptions = Mapping[str, frozenset[str]]

CONJUNCTIONS = ("wa", "fa")
PARTICLES = ("bi", "li", "ka", "la", "sa")

JUSSIVE_LAM = re.compile("l[ytn][auū]..")

_MIN_STEM_LETTERS = 3
_PRONOUN_SUFFIXES = "h[ui]|hā|h[ui]m[āui]?|h[ui]nna|k[ai]|kum[āu]?|kunna|nā"
PRONOUN_SUFFIX = re.compile(f"(?:{_PRONOUN_SUFFIXES})$")
_INFLECTION = re.compile(f"(?<=..)(?:[aiu]?(?:{_PRONOUN_SUFFIXES})|[aiu]{NUNATION}?)$")
_VOWEL_FINAL_SUFFIX = re.compile("(?:[aiuāūīnm]hu|[iīy]hi|[aiuāūīnmy]k[ai]|h[ui]nna|kunna|[iā]ya|ayya)$")
# Nouns whose last radical looks like a pronoun suffix.
_NOUNS_LIKE_SUFFIXED = frozenset(
    "ʾilāh šabah šabīh tašbīh tanbīh tanzīh tawǧīh faqīh safīh waǧīh wuǧūh miyāh ʾafwāh ʾašbāh makrūh ǧāh kunh "
    "mutašābih tašābuh ^ištibāh ʾikrāh fawākih ʾawǧuh malik mālik mulūk falak ʾaflāk ʾidrāk šarīk halāk sulūk samak "
    "^ištirāk muštarak muḥarrik mutaḥarrik taḥrīk mamlūk mubārak ʾamlāk maslak masālik malak šukūk ʾimsāk tārik".split()
)
# Indeclinable words, whose final vowel is not a case ending.
FUNCTION_WORDS = frozenset(
    "huwa hiya hum humā hunna ʾanta ʾanti ʾantum ʾanā naḥnu hāḏā hāḏihi hāʾulāʾi ḏālika ḏāka tilka ʾulāʾika hunāka "
    "hunālika ^allaḏī ^allatī ^allaḏīna man mā māḏā ʾan ʾin ʾanna ʾinna ʾannamā ʾinnamā lākin lākinna laʿalla layta "
    "ṯumma ṯamma kayfa ʾayna ḥayṯu munḏu ʾiḏ ʾiḏā lā lam lan law lammā qad sawfa laysa hal bal ʾaw ʾam ʾammā ʾimmā "
    "ʾillā ḥattá kay min ʿan fī ʿalá ʾilá maʿa ʿinda bayna baʿda baʿdu qabla qablu fawqa taḥta dūna naḥwa ḥīna ḥawla "
    "ḫalfa ʾamāma warāʾa qaṭṭu rubba ʾamsi ʿašara ʿašrata ^alʾāna".split()
)
# A vowel that only joins these words to a following hamzat al-wasl.
_HELPING_VOWEL = re.compile("^mina$|^(?:ʿan|man|ʾ[ai]n|lākin|qad|bal|hal|ʾaw|law|ʾam|ʾiḏ|lam)i$|(?:h[ui]|ku|tu)m[ui]$")
_ADVERBS = frozenset(
    "ḫāṣṣaT ʿāmmaT kāffaT faǧʾaT baġtaT marraT tāraT ḍarūraT ḥaqīqaT ǧumlaT ʿādaT dafʿaT ^ibtidāʾ".split()
)
_NUNATION_OF_STEM = re.compile(
    "(?:ʾiḏ|^(?:qāḍ|wād|māḍ|bāq|ʿāl|ṯān|ḫāl|ǧār|kāf|rāḍ|dāʿ|ġāz|maʿān|layāl|musāw|mutanāh))iN$"
)

_CONSONANT = f"[^{VOWELS}{WASLA}]"
# The templates spell a consonant as C, and a doubled one as CC.
_PERFECT_TEMPLATES = (
    "CaC[aiu]C CuCiC CāC CīC (?:ta)?CaCCaC (?:tu)?CuCCiC (?:ta)?CāCaC (?:tu)?CūCiC ʾaCāC ʾuCīC ʾaCaCC "
    "\\^iCCaCaC \\^iCCāC \\^iCCaCC \\^uCCuCiC \\^uCCīC \\^istaCCaC \\^istaCāC \\^istaCaCC \\^ustuCCiC"
)
_IMPERFECT_TEMPLATES = (
    "aCC[aiu]C aC[āīū]C aC[aiu]CC aC[ai]C uCC[ai]C uC[āī]C ūC[ai]C uC[ai]CC uCaCC[ai]C uCāC[ai]C ataCaCCaC "
    "ataCāCaC aCCaCiC aCCāC aCCaCC astaCCiC astaCīC astaCiCC"
)


def _compile_templates(templates: str) -> str:
    return "(?:" + "|".join(templates.replace("C", _CONSONANT).split()) + ")"


_VERB = re.compile(
    f"{_compile_templates(_PERFECT_TEMPLATES)}a"
    f"|[ytnʾ]{_compile_templates(_IMPERFECT_TEMPLATES)}[au]"
    f"|[yt][auū].+(?:ūna|awna|āni)"
    f"|.*[{SHORT_VOWELS}]{_CONSONANT}t[au]"
)


@cache
def load_exceptions() -> Exceptions:
    """Read the exception table.

    Returns:
        The set of stems for each label.
    """
    stems: dict[str, set[str]] = {label: set() for label in (HAS_PROCLITIC, HAS_NO_PROCLITIC, NOUN, VERB)}
    for line in EXCEPTIONS_PATH.read_text(encoding="utf-8").splitlines():
        label, stem = line.split("\t")
        stems[label].add(stem)
    return {label: frozenset(label_stems) for label, label_stems in stems.items()}


def strip_inflection(word: str) -> str:
    """Return the phonemes of `word` without its pronoun suffix and its final short vowel or nunation.

    Args:
        word: The phonemes of one word.

    Returns:
        The stem's phonemes.
    """
    return _INFLECTION.sub("", word)


def _is_full_stem(stem: str) -> bool:
    return len(re.sub(f"[{SHORT_VOWELS}]", "", stem)) >= _MIN_STEM_LETTERS


def get_exception_key(proclitic: str, remainder: str) -> str:
    """Return the key of a word in the exception table: its stem, or the whole word if `remainder` is short.

    Args:
        proclitic: The phonemes of the word's possible prefix.
        remainder: The phonemes after it.

    Returns:
        The proclitic, followed by the stem or the remainder.
    """
    stem = strip_inflection(remainder)
    return proclitic + (stem if _is_full_stem(stem) else remainder)


def matches_verb_pattern(word: str) -> bool:
    """Return whether the phonemes of `word` have the form of a verb that ends in a short vowel.

    Args:
        word: The phonemes of one word.

    Returns:
        True if the pattern matches; the exception table is not consulted.
    """
    return _VERB.fullmatch(word) is not None


def matches_proclitic_pattern(proclitic: str, remainder: str) -> bool:
    """Return whether `remainder` is likely to be a word of its own after `proclitic`, from its form alone.

    Args:
        proclitic: The phonemes of the word's possible prefix.
        remainder: The phonemes after it.

    Returns:
        True if the pattern matches; the exception table is not consulted.
    """
    stem = strip_inflection(remainder)
    if not re.match(f"{_CONSONANT}[{VOWELS}]", stem):
        return False
    if proclitic == "sa":
        return stem.startswith("y") and matches_verb_pattern(stem + "u")
    return proclitic not in ("ka", "la") and _is_full_stem(stem)


def is_proclitic(proclitic: str, remainder: str) -> bool:
    """Decide whether a word's first syllable is a proclitic or part of its stem.

    Args:
        proclitic: The phonemes of the word's first letter, one of `CONJUNCTIONS` or `PARTICLES`.
        remainder: The phonemes of the other letters.

    Returns:
        True if the syllable is a proclitic.
    """
    if proclitic + remainder in FUNCTION_WORDS:
        return False
    if remainder.startswith(WASLA) or (proclitic == "li" and re.match(f"l(?:{_CONSONANT}|i\\^)", remainder)):
        return True
    if proclitic in CONJUNCTIONS and (remainder in FUNCTION_WORDS or JUSSIVE_LAM.match(remainder)):
        return True
    exceptions = load_exceptions()
    key = get_exception_key(proclitic, remainder)
    if key in exceptions[HAS_NO_PROCLITIC]:
        return False
    return key in exceptions[HAS_PROCLITIC] or matches_proclitic_pattern(proclitic, remainder)


def count_case_ending_phonemes(word: str, is_definite: bool, follows_preposition: bool) -> int:
    """Measure the ending that is dropped when case endings are not written.

    Verbs, pronouns, particles and adverbs keep their final vowel, and so does a noun before a pronoun suffix.

    Args:
        word: The phonemes of a word, without proclitics and article.
        is_definite: Whether the word has the article.
        follows_preposition: Whether the word has a proclitic that only nouns take.

    Returns:
        The number of final phonemes to drop: 2 for nunation, 1 for a short vowel, or 0.
    """
    if word.endswith(NUNATION):
        stem = word[:-2]
        is_written_with_alif = word.endswith("a" + NUNATION) and not stem.endswith((TA_MARBUTA, "āʾ"))
        is_adverb = word.endswith("a" + NUNATION) and stem in _ADVERBS
        return 0 if is_written_with_alif or is_adverb or _NUNATION_OF_STEM.search(word) else 2
    if word[-1:] not in SHORT_VOWELS or len(word) <= 2:
        return 0
    if is_definite:
        return int(word != "ʾāna")
    if word in FUNCTION_WORDS:
        return 0
    if _HELPING_VOWEL.search(word) or word[:-1] in _NOUNS_LIKE_SUFFIXED:
        return 1
    if _VOWEL_FINAL_SUFFIX.search(word):
        return 0
    exceptions = load_exceptions()
    if follows_preposition or TA_MARBUTA in word or word in exceptions[NOUN]:
        return 1
    return int(not (word in exceptions[VERB] or matches_verb_pattern(word)))
