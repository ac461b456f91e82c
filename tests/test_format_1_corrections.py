"""Format-1 corrections for files whose extracted text has changed.

`pages.json` has the hash and the word offsets of the page that Warraq 0.1 writes for each file beside it.
"""

import json

import pytest
from conftest import DATA
from editor_driver import load_format_1_tei_review

from warraq.cli.main import main
from warraq.documents import read_documents
from warraq.modeling.text_corrections import compute_document_id
from warraq.review import read_review_source
from warraq.review.format_1 import create_offset_migration

DIRECTORY = DATA / "format_1_reviews"
PAGES = json.loads((DIRECTORY / "pages.json").read_text(encoding="utf-8"))
# The words that are now divided differently, or are in a header or an unselected field.
UNMATCHED_COUNTS = {
    "variants.xml": 2,
    "superscript.docx": 4,
    "superscript.html": 3,
    "records.jsonl": 2,
    "header.csv": 2,
}


@pytest.mark.parametrize("name", PAGES)
def test_offsets_map_to_the_same_words(name):
    path = DIRECTORY / name
    page = PAGES[name]
    text = read_review_source(read_documents(path)).text
    migration = create_offset_migration(path.read_bytes(), name, text, page["task"])
    assert (migration.document_id if migration else compute_document_id(page["task"], text)) == page["id"]
    words = [(migration.map_offset(start) if migration else start, word) for start, word in page["words"]]
    assert all(text.startswith(word, start) for start, word in words if start >= 0)
    assert sum(start < 0 for start, _ in words) == UNMATCHED_COUNTS.get(name, 0)


def test_command_applies_corrections_and_counts_the_unmatched(tmp_path, caplog):
    path, corrections = load_format_1_tei_review()
    (tmp_path / "c.json").write_text(json.dumps(corrections))
    options = ["--corrections", str(tmp_path / "c.json"), "-o", str(tmp_path / "output.xml")]
    assert main(["transliterate", str(path), *options]) == 0
    result = (tmp_path / "output.xml").read_text(encoding="utf-8")
    assert "<w>عالي</w>" in result
    assert "<rdg>آلي</rdg>" in result
    assert "1 of 3 corrections were not applied" in caplog.text
    assert main(["transliterate", str(DIRECTORY / "alto.xml"), *options]) == 1
