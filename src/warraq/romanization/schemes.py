"""The letters and rules of each romanization scheme."""

from collections.abc import Mapping
from dataclasses import dataclass

from .phonemes import ALIF_MAQSURA, HAMZA, NUNATION, TA_MARBUTA, WASLA

_COMMON_LETTERS = {NUNATION: "n", TA_MARBUTA: "t", WASLA: "", ALIF_MAQSURA: "ā"}
_ENGLISH_LETTERS = _COMMON_LETTERS | {"ṯ": "th", "ǧ": "j", "ḫ": "kh", "ḏ": "dh", "š": "sh", "ġ": "gh"}


@dataclass(frozen=True)
class Scheme:
    """A romanization scheme.

    Attributes:
        letters: The spelling of each phoneme that is not written as itself.
        ta_marbuta: The spelling of ta marbuta outside the construct state.
        ta_marbuta_after_alif: The same after a long a.
        lengthens_before_glide: Whether iyy and uww are written īy and ūw.
        shortens_final_uww: Whether a final uww is written ū.
        assimilates_article: Whether the article's l takes the value of a sun letter.
        elides_after_proclitic: Whether hamzat al-wasl loses its vowel after a proclitic.
        elides_after_word: Whether it also does so after a word that ends in a vowel.
        hyphenates_pronoun: Whether a hyphen stands between a one-letter preposition and a pronoun suffix.
        digraph_separator: Written between two letters that would read as a digraph.
    """

    letters: Mapping[str, str]
    ta_marbuta: str = ""
    ta_marbuta_after_alif: str = "h"
    lengthens_before_glide: bool = True
    shortens_final_uww: bool = False
    assimilates_article: bool = False
    elides_after_proclitic: bool = True
    elides_after_word: bool = False
    hyphenates_pronoun: bool = False
    digraph_separator: str = ""


SCHEMES = {
    "ijmes": Scheme(_ENGLISH_LETTERS, ta_marbuta_after_alif="t", lengthens_before_glide=False, shortens_final_uww=True),
    "ala-lc": Scheme(
        _ENGLISH_LETTERS
        | {HAMZA: "\N{MODIFIER LETTER APOSTROPHE}", "ʿ": "\N{MODIFIER LETTER TURNED COMMA}", ALIF_MAQSURA: "á"},
        ta_marbuta="h",
        elides_after_proclitic=False,
        hyphenates_pronoun=True,
        digraph_separator="\N{MODIFIER LETTER PRIME}",
    ),
    "dmg": Scheme(_COMMON_LETTERS, assimilates_article=True, elides_after_word=True),
}
DEFAULT_SCHEME = "ijmes"


def get_scheme(name: str) -> Scheme:
    """Look up a scheme.

    Args:
        name: A key of `SCHEMES`.

    Returns:
        The scheme.

    Raises:
        ValueError: If no scheme has that name.
    """
    if name not in SCHEMES:
        raise ValueError(f"scheme={name!r} must be one of {', '.join(SCHEMES)}")
    return SCHEMES[name]
