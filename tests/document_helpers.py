"""Run a file reader with a letter-for-letter converter, which is exact and needs no model."""

from warraq.documents import Selection, SkippedWords, convert_document
from warraq.modeling.text_hebrew import HEBREW_WORD

_LETTER_TABLE = str.maketrans("אבדהוחיךכלםמןנעצקרשת", "ابدهوحيككلممننعصقرشت")


def map_letters(text):
    return text.translate(_LETTER_TABLE)


def convert(content, format_name, **selection):
    """Return the converted content, of the same type, and the counts of skipped words by reason."""
    skipped = SkippedWords(HEBREW_WORD)
    output = convert_document(
        content.encode() if isinstance(content, str) else content,
        lambda texts: map(map_letters, texts),
        format_name=format_name,
        selection=Selection(**selection),
        skipped=skipped,
    )
    return output.decode() if isinstance(content, str) else output, dict(skipped.counts)


def expand_template(template):
    """Return the source and the expected result of a template, in which « and » enclose the text to convert."""
    parts = template.replace("»", "«").split("«")
    return "".join(parts), "".join(map_letters(part) if index % 2 else part for index, part in enumerate(parts))
