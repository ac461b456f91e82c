"""Corrections files, applied by the API and the command."""

import json

import docx
import pytest
from conftest import DATA
from editor_driver import create_corrections, create_decision, create_format_1_corrections

import warraq
from warraq.cli.main import main
from warraq.modeling.text_anchors import Anchor, AnchorResolver

SHORT_TEXT = "וצל כתאב עלי\r\nוקאל על[י] אן אלכתאב ענד עלי"
WORDS = "קאל עלי אן אלכתאב וצל מן מצר ואן אלשיך קאל אן אלמרכב גרק פי אלבחר ולם יסלם מנה אחד".split()
TARGET_INDEX = 10


@pytest.mark.parametrize(
    ("edit", "expected_index"),
    [
        (lambda words: words, TARGET_INDEX),
        (lambda words: ["בשמך", "רחמנא", *words], TARGET_INDEX + 2),
        (lambda words: ["בשמך", *words[:12], "קד", *words[12:], "ושלום"], TARGET_INDEX + 1),
        (lambda words: [*words[:9], "יקול", "א[ן", *words[11:]], TARGET_INDEX),
        (lambda words: words[8:], 2),
        (lambda words: [*words[:10], "אנה", *words[11:]], None),
        (lambda words: words[:8], None),
    ],
)
def test_anchor_follows_its_word_and_never_another_occurrence(edit, expected_index):
    record = create_decision(WORDS, TARGET_INDEX, None)
    anchor = Anchor(record["source"], record["index"], record["word_count"], record["before"], record["after"])
    assert AnchorResolver(edit(WORDS)).resolve(anchor) == expected_index


def test_decision_applies_to_one_of_several_identical_passages():
    corrections = create_corrections(create_decision(WORDS * 40, 30 * len(WORDS) + 1, "عليّون"))
    result = warraq.transliterate(" ".join(["בשמך", *WORDS * 40]), corrections=corrections).split()
    assert [index for index, word in enumerate(result) if word == "عليّون"] == [30 * len(WORDS) + 2]


def test_single_decision_overrides_all_occurrences_which_override_the_glossary():
    words = "עלי קאל עלי וצל עלי".split()
    corrections = create_corrections(
        create_decision(words, 2, "عالي", time=1), create_decision(words, 0, "عليّ", everywhere=True, time=2)
    )
    result = warraq.transliterate(" ".join(words), corrections=corrections, glossary={"עלי": "على", "וצל": "وصّل"})
    assert result == "عليّ قال عالي وصّل عليّ"


def test_unmatched_decision_is_reported(caplog):
    corrections = create_corrections(create_decision(WORDS, 1, "عالي"))
    assert "عالي" not in warraq.transliterate("וצל כתאב עלי", corrections=corrections)
    assert "1 of 1 corrections were not applied" in caplog.text


def test_decision_replaces_a_vowel_of_the_source():
    words = ["كَتب", "هذا"]
    decisions = create_decision(words, 0, "كُتِبَ"), create_decision(words, 1, "هٰذَا")
    corrections = create_corrections(*decisions, task="diacritization")
    assert warraq.diacritize("كَتب هذا", corrections=corrections) == "كُتِبَ هٰذَا"
    with pytest.raises(ValueError, match="made for diacritization"):
        warraq.transliterate("וצל", corrections=corrections)


def test_command_corrects_a_word_that_spans_two_runs(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("וצלת אלב")
    paragraph.add_run("דאעה").bold = True
    document.save(tmp_path / "in.docx")
    corrections = create_corrections(create_decision(["וצלת", "אלבדאעה"], 1, "البضائع"))
    (tmp_path / "c.json").write_text(json.dumps(corrections))
    arguments = [str(tmp_path / "in.docx"), "--corrections", str(tmp_path / "c.json"), "-o", str(tmp_path / "out.docx")]
    assert main(["transliterate", *arguments]) == 0
    runs = docx.Document(tmp_path / "out.docx").paragraphs[0].runs
    assert [(run.text.split()[-1], run.bold) for run in runs] == [("الب", None), ("ضائع", True)]


def test_format_1_file_applies_to_its_own_text_only():
    result = warraq.transliterate(SHORT_TEXT, corrections=DATA / "corrections_1.json")
    assert result.startswith("وصل כתאב عليّ\r\nوقال عل[يّ] ")
    assert result.endswith("عليّ")
    with pytest.raises(ValueError, match="exact text"):
        warraq.transliterate(SHORT_TEXT + ".", corrections=DATA / "corrections_1.json")


def test_format_1_keeps_its_order_and_its_detached_articles():
    text = "עלי קאל אן אל כתאב ענד עלי"
    corrections = create_format_1_corrections(text, (23, "عالي", False), (0, "عليّ", True), (14, "كتّاب", False))
    result = warraq.transliterate(text, corrections=corrections).split()
    assert result[3:5] == ["ال", "كتّاب"]
    assert result[0] == result[-1] == "عليّ"


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("word\treading", "expected a complete .corrections.json"),
        (json.dumps(create_corrections())[:-5], "expected a complete .corrections.json"),
        (json.dumps(create_corrections() | {"version": 3}), "version=3"),
        (json.dumps(create_corrections({"source": "אן"})), "decision 1 of the corrections has no valid 'index'"),
    ],
)
def test_invalid_file_gets_a_clear_error(tmp_path, content, expected_message):
    (tmp_path / "c.json").write_text(content)
    with pytest.raises(ValueError, match=expected_message):
        warraq.transliterate("אן", corrections=tmp_path / "c.json")
