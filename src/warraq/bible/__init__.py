"""Bible quotations in Judeo-Arabic and Hebrew text: their references and their Arabic translation."""

from typing import TypedDict

from .citations import QuotationFinder
from .index import load_index

__all__ = ["Citation", "find_citations"]

_SCORE_DIGITS = 4


class Citation(TypedDict):
    """A quotation of one verse.

    Attributes:
        start: The offset of its first character, in code points.
        end: The offset after its last character. A closing formula such as וגו' is included.
        reference: The verse in OSIS form and Hebrew numbering, such as `Lev.19.18`.
        score: An estimate of the probability that the words quote this verse. It is low for a recurring phrase.
    """

    start: int
    end: int
    reference: str
    score: float


def find_citations(text: str) -> list[Citation]:
    """Find the Bible quotations of three or more words in a text. No model or network access is needed.

    Args:
        text: Text in Hebrew script, of any length.

    Returns:
        One citation for each quoted verse, in the order of the text.

    Raises:
        TypeError: If `text` is not a string.
    """
    if not isinstance(text, str):
        raise TypeError(f"expected text as str, got {type(text).__name__}")
    index = load_index()
    return [
        Citation(
            start=quotation.start,
            end=quotation.end,
            reference=index.get_verse(quotation.verse_id).osis_id,
            score=round(quotation.quotation_probability * quotation.verse_probability, _SCORE_DIGITS),
        )
        for quotation in QuotationFinder(index, text).find_quotations()
    ]
