import csv

import pytest
from conftest import DATA

import warraq
from warraq.cli.main import main
from warraq.modeling.text_windows import SPAN_SEPARATOR
from warraq.romanization import SCHEMES, romanize_vocalised_text

with (DATA / "romanization_cases.tsv").open(encoding="utf-8") as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))
SENTENCE = CASES[0]["arabic"]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["rule"])
def test_scheme_rule(case, scheme):
    assert romanize_vocalised_text(case["arabic"], scheme) == case[scheme]


def test_case_endings_are_written_on_request():
    assert warraq.romanize(SENTENCE, case_endings=True) == "qāla al-shaykhu fī kitābihi"
    assert romanize_vocalised_text("مَدِينَةٌ مِصْرِيٌّ", "ijmes", case_endings=True) == "madīnatun miṣriyyun"


@pytest.mark.parametrize("text", [SENTENCE, "قال الشيخ في كتابه", "קאל אלשיך' פי כתאבה", "קאל אל שיך פי כתאבה"])
def test_romanize_accepts_either_script(text):
    assert warraq.romanize(text) == "qāla al-shaykh fī kitābihi"


def test_romanize_keeps_other_text_and_list_structure():
    assert warraq.romanize(["", "Recto 1\n", "كِتَابٌ\tb"], "dmg") == ["", "Recto 1\n", "kitāb\tb"]


def test_span_separators_are_kept_at_every_offset():
    for case in CASES:
        for offset in range(len(case["arabic"])):
            text = case["arabic"][:offset] + SPAN_SEPARATOR + case["arabic"][offset:]
            romanized = romanize_vocalised_text(text, "ijmes")
            assert romanized.count(SPAN_SEPARATOR) == 1
            assert romanized.replace(SPAN_SEPARATOR, "") == case["ijmes"]


@pytest.mark.parametrize("word", ["ا", "ال", "الت", "ء", "ة", "و", "لل", "لِل", "ى", "ﷲ", "ﻻ", "ﱞ", "ڭ", "بِّ", "اً"])
def test_word_fragments_are_not_dropped(word):
    assert romanize_vocalised_text(word, "ijmes")


def test_unknown_scheme_is_rejected():
    with pytest.raises(ValueError, match="scheme='din' must be one of ijmes, ala-lc, dmg"):
        warraq.romanize("كتاب", scheme="din")


def test_command_matches_function_across_windows(tmp_path):
    text = "מדינה אלסלאם " * 150 + "\n" + SENTENCE + ". " + "מדינה אלסלאם " * 60
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    assert main(["romanize", "--scheme", "dmg", str(tmp_path / "a.txt"), "-o", str(tmp_path / "b.txt")]) == 0
    output = (tmp_path / "b.txt").read_text(encoding="utf-8")
    assert output == warraq.romanize(text, "dmg")
    assert "qāla š-šayḫ fī kitābihi." in output


def test_command_keeps_markup(tmp_path, capsys):
    (tmp_path / "a.html").write_text("<p>قَالَ <b>الشَّيْ</b>خُ</p>", encoding="utf-8")
    assert main(["romanize", "--case-endings", str(tmp_path / "a.html")]) == 0
    assert "qāla <b>al-shay</b>khu</p>" in capsys.readouterr().out
