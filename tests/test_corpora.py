"""The builders and the shipped model, on the real corpora."""

import json
import os
import re
import tarfile
from pathlib import Path

import pytest
from conftest import ROOT

import warraq
from warraq import checkpoint_path
from warraq.cli.main import main
from warraq.datasets_scripts import load
from warraq.datasets_scripts.preprocessing.overlap import extract_arabic_letters, iter_word_ngrams
from warraq.datasets_scripts.sources import friedberg
from warraq.datasets_scripts.sources.files import find_sources
from warraq.datasets_scripts.sources.vocalised_lines import (
    drop_overlapping_texts,
    find_training_books,
    get_split_books,
    read_book_lines,
)
from warraq.datasets_scripts.synthetic import generate_book_rows
from warraq.datasets_scripts.vocalised import Qamus, Vocalised
from warraq.evaluation import BENCHMARKS, score_rows
from warraq.inference.runner import Runner
from warraq.modeling.text_arabic import ARABIC_WORD
from warraq.modeling.text_hebrew import APOSTROPHES
from warraq.modeling.text_letters import MARKS

pytestmark = pytest.mark.corpora


def count_aligned_words(rows):
    return sum(bool(reading) for row in rows for reading in row["arabic"])


def collect_ngrams(rows):
    return {
        ngram
        for row in rows
        for ngram in iter_word_ngrams(list(filter(None, extract_arabic_letters(row["words"], row["hebrew"]))))
    }


def run_evaluate(capsys, *arguments):
    assert main(["evaluate", "--json", *arguments]) == 0
    return json.loads(capsys.readouterr().out)


def test_kuzari_is_split_by_section_number():
    kuzari = load("kuzari")
    last_digits = {split: {section[-1] for section in rows["section"]} for split, rows in kuzari.items()}
    assert last_digits == {"train": set("123459"), "validation": set("68"), "test": set("0")}
    assert count_aligned_words(kuzari["test"]) == pytest.approx(6400, abs=100)
    assert any("H" in chunk for chunk in load("kuzari/paper", "test")["arabic"])


def test_amanat_has_every_pair_and_every_word():
    rows = load("amanat", "test")
    assert count_aligned_words(rows) == sum(map(count_aligned_words, load("amanat/finetuning").values())) == 51876
    assert sum(map(len, rows["words"])) == sum(len(section.words) for section in friedberg.read_work(friedberg.AMANAT))


def test_judeo_arabic_training_rows_do_not_overlap_test_text():
    test_ngrams = collect_ngrams([*load("kuzari", "test"), *load("amanat", "test"), *load("flagged", "test")])
    for name in ("kuzari", "guide", "flagged", "synthetic/paper"):
        assert test_ngrams.isdisjoint(collect_ngrams(load(name, "train"))), name
    assert {friedberg.KUZARI, *friedberg.TEST_WORKS}.isdisjoint(load("flagged", "train")["work"])


def test_rich_synthetic_rows_have_a_reading_for_every_arabic_word():
    rows = list(generate_book_rows(find_sources("bible/", "prose/0456IbnHazm.Akhlaq")))
    assert {row["form"] for row in rows} > {"paper"}
    assert 0.01 < sum(sum(row["hebrew"]) for row in rows) / sum(len(row["words"]) for row in rows) < 0.2
    for row in rows:
        assert len(row["words"]) == len(row["arabic"])
        assert [not reading for reading in row["arabic"]] == row["hebrew"]


def test_letter_table_baseline_matches_published_score(capsys):
    assert run_evaluate(capsys, "kuzari", "--baseline", "table")["kuzari"]["ler"]["value"] == pytest.approx(10, abs=0.2)


def test_shipped_transliterator_meets_validation_scores(capsys):
    scores = run_evaluate(capsys, "kuzari", "kuzari-undotted", "hebrew", "--split", "validation")
    assert scores["kuzari"]["ler"]["value"] < 1.4
    assert scores["kuzari-undotted"]["ler"]["value"] < 1.45
    assert scores["hebrew"]["f1"]["value"] > 96


def test_shipped_transliterator_reads_geniza_documents(capsys, monkeypatch):
    monkeypatch.setenv("WARRAQ_GENIZA_LABELS", str(ROOT / "benchmarks" / "data" / "geniza_labels.jsonl"))
    scores = run_evaluate(capsys, "geniza", "--split", "validation")["geniza"]
    assert scores["word_errors"]["value"] < 3.7
    assert scores["hebrew_converted"]["value"] < 4


def test_qamus_is_split_by_line_in_every_config():
    sentences = load("qamus")
    chunks = [row["text"] for row in Qamus(config_name="5").generate_rows("test")]
    shares = [100 * len(rows) / sum(map(len, sentences.values())) for rows in sentences.values()]
    assert shares == pytest.approx([70, 15, 15], abs=0.5)
    assert max(len(ARABIC_WORD.findall(chunk)) for chunk in chunks) == 5
    assert ARABIC_WORD.findall(" ".join(chunks)) == ARABIC_WORD.findall(" ".join(sentences["test"]["text"]))


def iter_arabic_ngrams(texts):
    for text in texts:
        yield from iter_word_ngrams(re.findall("[\u0621-\u064a\u0671]+", re.sub(f"[{MARKS}\u0640]", "", text)))


def test_vocalised_training_text_does_not_overlap_test_text(monkeypatch):
    training_books = get_split_books("train")
    assert not [book for book in training_books if "Ghazali" in book.name or "IbnJawzi" in book.name]
    builder = Vocalised()
    test_texts = [*load("fadel", "test")["text"], *load("qamus", "test")["text"]]
    test_texts += [row["text"] for row in builder.generate_rows("test")]
    test_ngrams = set(iter_arabic_ngrams(test_texts))
    assert test_ngrams.isdisjoint(iter_arabic_ngrams(load("qamus", "train")["text"]))

    # All books take minutes, so by default only one is checked. It overlaps the test text within and across lines.
    [book] = find_sources("vocalised/0276IbnQutaybaDinawari.TawilMukhtalafHadith")
    assert not test_ngrams.isdisjoint(iter_arabic_ngrams(read_book_lines(book)))
    assert not test_ngrams.isdisjoint(iter_arabic_ngrams([" ".join(drop_overlapping_texts(read_book_lines(book)))]))
    if not os.environ.get("WARRAQ_WHOLE_CORPORA"):
        monkeypatch.setattr("warraq.datasets_scripts.vocalised.get_split_books", lambda split: [book])
    passages = [row["text"] for row in builder.generate_rows("train")]
    assert len(passages) > 100
    assert test_ngrams.isdisjoint(iter_arabic_ngrams(passages))


def test_prose_has_no_held_out_author():
    assert find_sources("prose/0505Ghazali", "prose/documentary/0597IbnJawzi")
    names = [book.name for book in find_training_books("prose/")]
    assert len(names) > 50
    assert not [name for name in names if "Ghazali" in name or "IbnJawzi" in name]


def test_shipped_encoder_decoder_beats_its_paper():
    rows = load("qamus", "validation").select(range(0, 11_000, 4))
    scores = score_rows(Runner(Path(checkpoint_path("lstm-attention"))), list(rows), BENCHMARKS["qamus"])
    assert scores["sentence_wer"].value < 34.09


def test_shipped_diacritizer_meets_validation_scores(capsys):
    scores = run_evaluate(capsys, "fadel", "fadel-no-hamza", "--split", "validation")
    assert scores["fadel"]["wer"]["value"] < 5.8
    assert scores["fadel-no-hamza"]["wer"]["value"] < scores["fadel"]["wer"]["value"] + 1


def test_geniza_transcriptions_keep_all_other_characters():
    """Checks every tenth document unless WARRAQ_WHOLE_CORPORA is set, because all of them take minutes."""
    with tarfile.open(Path(os.environ["WARRAQ_CORPORA"], "judeo_arabic", "pgp-text.tar.gz")) as archive:
        texts = [archive.extractfile(member).read().decode() for member in archive if member.name.endswith(".txt")]
    assert len(texts) == 7824
    texts = texts[:: 1 if os.environ.get("WARRAQ_WHOLE_CORPORA") else 10]
    converted_characters = re.compile(
        f"[\u0300-\u036f\u0591-\u05bd\u05bf-\u05f2\ufb1d-\ufb4f\u0621-\u0652{APOSTROPHES}]"
    )
    arabic = warraq.transliterate(texts)
    for text, result, vocalised in zip(texts, arabic, warraq.diacritize(arabic), strict=True):
        assert converted_characters.sub("", result) == converted_characters.sub("", text)
        assert len(result.split()) == len(text.split())
        remaining = iter(vocalised)
        assert all(character in remaining for character in result)
        assert re.sub(f"[{MARKS}]", "", vocalised) == re.sub(f"[{MARKS}]", "", result)
