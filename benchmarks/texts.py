"""Write the texts of the speed benchmarks to a directory.

python benchmarks/texts.py DIRECTORY
"""

import re
import sys
import tarfile
from collections.abc import Iterable
from pathlib import Path

from warraq.datasets_scripts import load
from warraq.datasets_scripts.sources import friedberg
from warraq.datasets_scripts.sources.arabic_books import clean_text
from warraq.datasets_scripts.sources.files import get_source
from warraq.modeling.text_letters import strip_marks

TEXT_BYTES = 1_000_000
LSTM_TEXT_BYTES = 100_000
# A Geniza transcription counts as Judeo-Arabic if it has one of these frequent Arabic words.
_JUDEO_ARABIC_WORD = re.compile(r"\b(?:אלדי|אללה|דלך)\b")


def truncate_text(text: str, byte_count: int = TEXT_BYTES) -> str:
    """Return the whole words of `text` that fit in `byte_count` bytes of UTF-8.

    Args:
        text: The text to truncate.
        byte_count: The maximum size.

    Returns:
        The words, followed by a newline.
    """
    return text.encode()[:byte_count].rpartition(b" ")[0].decode() + "\n"


def read_works(names: Iterable[str]) -> str:
    """Return the Friedberg works called `names`, with one section on each line.

    Args:
        names: The names of the works.

    Returns:
        The works as one text.
    """
    return "\n".join(" ".join(section.words) for name in names for section in friedberg.read_work(name))


def read_geniza_documents() -> str:
    """Return the Judeo-Arabic transcriptions of the Princeton Geniza Project, in the order of their paths."""
    # The package pins only the labelled documents, so this reads the whole archive.
    archive_path = get_source("judeo_arabic/pgp-text").get_local_path()
    if archive_path is None:
        raise SystemExit("set WARRAQ_CORPORA to a directory of the corpora, as docs/datasets.md describes")
    transcriptions = {}
    with tarfile.open(archive_path) as archive:
        for member in archive:
            if member.name.endswith("_transcription.txt") and (file := archive.extractfile(member)):
                transcriptions[member.name] = file.read().decode("utf-8-sig")
    texts = (transcriptions[name] for name in sorted(transcriptions))
    return "\n".join(filter(_JUDEO_ARABIC_WORD.search, texts))


def main() -> None:
    """Write the texts that the speed benchmarks read."""
    arabic = strip_marks("\n".join(load("vocalised", "test")["text"]))
    texts = {
        "arabic": truncate_text(arabic),
        "arabic-short": truncate_text(arabic, LSTM_TEXT_BYTES),
        "literary": truncate_text(read_works(friedberg.TEST_WORKS)),
        "geniza": truncate_text(read_geniza_documents()),
        "guide": read_works([friedberg.GUIDE]),
        "guide-edition": clean_text(get_source("judeo_arabic/0601").read_text()),
    }
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        Path(sys.argv[1], f"{name}.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
