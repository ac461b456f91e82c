"""The attribution and licence of each corpus."""

from typing import NamedTuple


class Credit(NamedTuple):
    """The attribution of some source material.

    Attributes:
        material: What the material is.
        makers: Who published it.
        licence: Its licence, or None if the makers state none.
    """

    material: str
    makers: str
    licence: str | None


_BASHIR = Credit("The Kuzari in Arabic script", "Nabih Bashir (Al-Kamel Verlag, 2012), through Sefaria", "CC BY")
_JUDEO_ARABIC = Credit(
    "Judeo-Arabic works, Hebrew flags and Amanat pairs",
    "Mitelman, Dershowitz and Bar (2024), in an Apache-2.0 repository; "
    "the texts and flags appear to be the Friedberg corpus's",
    None,
)
_BOOKS = Credit(
    "Arabic books, the Qāmūs and the Guide's OCR",
    "OpenITI and OpenArabic, mostly from al-Maktaba al-Shāmila and al-Jāmiʿ al-Kabīr",
    None,
)
_BIBLE = Credit("Van Dyck Bible", "BibleAquifer", "CC0")
_HEBREW = Credit("Hebrew books", "Sefaria", "Free public licences, by text")
_FADEL = Credit("Fadel benchmark", "Fadel et al. (2019)", "MIT")
_GENIZA = Credit("Geniza transcriptions", "Princeton Geniza Project, Princeton Geniza Lab", "CC BY-NC 4.0")

CREDITS = {
    "amanat": [_JUDEO_ARABIC],
    "fadel": [_FADEL],
    "flagged": [_JUDEO_ARABIC],
    "geniza": [_GENIZA],  # a benchmark only: it has no builder, so it is never trained on or published
    "guide": [_JUDEO_ARABIC, _BOOKS],
    "hebrew": [_HEBREW],
    "kuzari": [_JUDEO_ARABIC, _BASHIR],
    "prose": [_BOOKS],
    "qamus": [_BOOKS],
    "synthetic": [_BOOKS, _BIBLE, _HEBREW],
    "vocalised": [_BOOKS, _BIBLE],
}


def get_credits(names: list[str]) -> list[Credit]:
    """Look up the attribution of corpora.

    Args:
        names: Corpus names, optionally with a config, as `load` takes them.

    Returns:
        Their credits, without duplicates.
    """
    corpus_names = [name.partition("/")[0] for name in names]
    return list(dict.fromkeys(credit for name in corpus_names for credit in CREDITS[name]))
