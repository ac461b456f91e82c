"""Aligning a text with its edition, and inferring the scribe's rules."""

import json
import re

import pytest
from conftest import ROOT, read_lines

import warraq
from warraq.alignment import align_texts
from warraq.cli.gold_options import GoldFiles
from warraq.cli.main import main
from warraq.datasets_scripts.preprocessing import alignment
from warraq.inference.runner import load_runner
from warraq.modeling.text_letters import reduce_to_form
from warraq.modeling.text_spelling_rules import ScribalRule, compute_derivation_probability, find_derivations
from warraq.modeling.text_spelling_rules import get_standard_transcript as get_transcript
from warraq.rule_induction import SpellingVariation, infer_rules

SOURCE = ROOT / "examples" / "manuscript.txt"
TARGET = ROOT / "examples" / "edition.txt"
MANUSCRIPT = SOURCE.read_text(encoding="utf-8")
EDITION = TARGET.read_text(encoding="utf-8")
EXPECTED_PAIRS = list(zip(re.findall(r"\w+", MANUSCRIPT), re.findall(r"\w+", EDITION), strict=True))


def align(source, target):
    return align_texts([(source, target)], load_runner(None, "transliteration")).rows


def list_pairs(rows, column="arabic"):
    return [(word.strip(".,"), value) for row in rows for word, value in zip(row["words"], row[column], strict=True)]


def test_alignment_skips_omissions_additions_and_translated_hebrew():
    sources = MANUSCRIPT.splitlines()
    targets = EDITION.splitlines()
    source = "\n".join([*sources[:5], "ואהבת לרעך כמוך אני יי", *sources[5:15]]).replace(" אלמ", " אל מ")
    target = " ".join([*targets[:5], "وتحب قريبك كنفسك", *targets[5:8], *targets[10:15], *read_lines("arabic.txt")])
    pairs = list_pairs(align(source, target))
    found = [pair for pair in pairs if pair[1]]
    assert set(found) <= set(EXPECTED_PAIRS)
    assert len(found) > 0.9 * len(" ".join([*sources[:8], *sources[10:15]]).split())
    assert {("ואהבת", ""), ("ואלדתך", "")} <= set(pairs)


@pytest.mark.parametrize("form", ["paper", "unmarked", "letters", "dotless-ya", "bare"])
def test_edition_form_is_detected(form):
    edition = reduce_to_form(warraq.transliterate(MANUSCRIPT), form)
    if form == "dotless-ya":
        edition = re.sub(r"ي\b", "ى", edition)
    assert align(MANUSCRIPT, edition)[0]["form"] == form


@pytest.mark.parametrize(("source_copies", "target_copies"), [(2, 1), (1, 2), (2, 2), (20, 1)])
def test_repeated_text_aligns(monkeypatch, source_copies, target_copies):
    monkeypatch.setattr(alignment, "_MAX_CELLS", 5000)
    words = [f"w{index:03}" for index in range(200)]
    indices = alignment.align_keys(words * source_copies, words * target_copies)
    pairs = [(source, target) for source, target in enumerate(indices) if target is not None]
    assert sum(source % 200 == target % 200 for source, target in pairs) > 195 * min(source_copies, target_copies)


def test_edition_decides_the_language():
    source = MANUSCRIPT.replace("אלשיך ופהמת", "אברהם ופהמת").replace("אלפלאחין", "אלנאס")
    target = EDITION.replace("الشيخ وفهمت", "إبراهيم وفهمت").replace("الفلاحين", "אלנאס")
    rows = align(source, target)
    assert ("אברהם", "إبراهيم") in list_pairs(rows)
    assert {("אברהם", False), ("אלנאס", True)} <= set(list_pairs(rows, "hebrew"))


def test_align_command_writes_rows_and_coverage(tmp_path, capsys):
    assert main(["align", str(SOURCE), str(TARGET), "-o", str(tmp_path / "pairs.jsonl")]) == 0
    pairs = list_pairs(map(json.loads, (tmp_path / "pairs.jsonl").read_bytes().splitlines()))
    pair_count = sum(bool(reading) for _, reading in pairs)
    assert capsys.readouterr().err.startswith(f"{pair_count} pairs: ")
    assert pair_count > 0.95 * len(MANUSCRIPT.split())
    assert main(["align", str(TARGET), str(SOURCE)]) == 1
    assert "no words align" in capsys.readouterr().err
    assert main(["align", str(SOURCE), str(TARGET), "-o", str(tmp_path / "pairs.xlsx")]) == 1
    assert "contradicts the content" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("pattern", "replacement", "expected"),
    [
        ("ق", "ش", ("ق", "ش", "", "")),
        ("ك$", "ش", ("ك", "ش", "", "$")),
        ("^ال", "ايل", ("", "ي", "^ا", "ل")),
        ("(?<=ه)ا", "", ("ا", "", "ه", "")),
    ],
)
def test_rule_is_inferred_with_its_context(pattern, replacement, expected):
    standards = [get_transcript(reading) for _, reading in EXPECTED_PAIRS]
    [rule] = infer_rules((standard, re.sub(pattern, replacement, standard)) for standard in standards)
    assert (rule.standard, rule.written) == expected[:2]
    assert (rule.left, rule.right) == expected[2:]
    assert rule.probability > 0.8


def test_rules_explain_spellings_but_not_variants():
    variation = SpellingVariation((token.replace("ק", "ש"), reading) for token, reading in EXPECTED_PAIRS)
    assert variation.is_same_word("אלשמר", "القمر")
    assert not variation.is_same_word("אלבמר", "القمر")


def test_rules_are_reversed_only_in_their_context():
    rules = [ScribalRule("ك", "ش", right="$", probability=0.9), ScribalRule("ا", "", left="^", right="ل")]
    derivations = {derivation.standard: derivation for derivation in find_derivations("لشش", rules)}
    assert set(derivations) == {"لشش", "لشك", "الشش", "الشك"}
    assert compute_derivation_probability(derivations["الشك"], rules) == pytest.approx(0.9)
    [unchanged] = find_derivations("ملك", rules)
    assert compute_derivation_probability(unchanged, rules) == pytest.approx(0.1)


def test_gold_files_report_the_words_that_their_format_skips(tmp_path, capsys):
    source_path = tmp_path / "source.html"
    target_path = tmp_path / "target.html"
    source_path.write_text("<title>כתאב אלשיך</title><p>וצל</p>", encoding="utf-8")
    target_path.write_text("<p>وصل <code>كتاب</code></p>", encoding="utf-8")
    GoldFiles(source_path, target_path, None, None, None).load_records("train")
    messages = capsys.readouterr().err
    assert "source.html: 2 words skipped in" in messages
    assert "target.html: 1 word skipped in" in messages
