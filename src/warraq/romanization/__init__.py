"""Romanization of Judeo-Arabic and Arabic in the IJMES, ALA-LC and DMG schemes."""

from typing import Any

from ..api import Texts, transliterate
from ..inference.checkpoint import ModelName
from ..modeling.decoding_glossary import GlossaryLike
from .rendering import romanize_vocalised_text
from .schemes import DEFAULT_SCHEME, SCHEMES, get_scheme

__all__ = ["DEFAULT_SCHEME", "SCHEMES", "TRANSLITERATION_OPTIONS", "romanize", "romanize_vocalised_text"]

# The options that turn text in either script into the vocalised Arabic that is romanized.
TRANSLITERATION_OPTIONS: dict[str, Any] = {"vowels": True, "expand_abbreviations": True, "join_articles": True}


def romanize(
    text: Texts,
    scheme: str = DEFAULT_SCHEME,
    *,
    case_endings: bool = False,
    model: ModelName = None,
    glossary: GlossaryLike = None,
) -> Texts:
    """Write Judeo-Arabic or Arabic text in Latin letters.

    Judeo-Arabic is transliterated first, and missing vowels are predicted. Vowels in the input are kept.

    Args:
        text: A string of any length, or a list of strings that are processed independently.
        scheme: "ijmes", "ala-lc" or "dmg".
        case_endings: Whether to write the case endings of nouns and adjectives.
        model: The transliterator, as a directory or a Hub repository. The default is the model in the package.
        glossary: A two-column file or a mapping, from words to their readings or vocalisations.

    Returns:
        The romanized string, or a list of them. Hebrew words stay in Hebrew script.

    Raises:
        ValueError: If `scheme` is unknown.
    """
    get_scheme(scheme)
    vocalised = transliterate(text, model=model, glossary=glossary, **TRANSLITERATION_OPTIONS)
    if isinstance(vocalised, str):
        return romanize_vocalised_text(vocalised, scheme, case_endings)
    return [romanize_vocalised_text(item, scheme, case_endings) for item in vocalised]
