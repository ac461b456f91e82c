"""`warraq evaluate` on a user's gold text, the readers of that text, and the Geniza benchmark."""

import csv
import json

import datasets
import pytest
from conftest import ROOT, read_lines

from warraq.cli.main import main
from warraq.evaluation import BENCHMARKS, score_rows
from warraq.evaluation.geniza import LABELS_VARIABLE
from warraq.evaluation.gold import prepare_gold
from warraq.evaluation.gold_datasets import load_records

SOURCE = ROOT / "examples" / "manuscript.txt"
TARGET = ROOT / "examples" / "edition.txt"
GOLD_OPTIONS = ["--source", str(SOURCE), "--target", str(TARGET)]
LINE_PAIRS = list(zip(*(path.read_text(encoding="utf-8").splitlines() for path in (SOURCE, TARGET)), strict=True))
RECORDS = [{"judeo_arabic": source, "arabic": target} for source, target in LINE_PAIRS]


def test_systems_are_scored_side_by_side_with_their_errors(tmp_path, capsys):
    arguments = ["evaluate", *GOLD_OPTIONS, "--model", "transliterator", "--baseline", "table"]
    assert main([*arguments, "--json", "--errors", str(tmp_path / "errors.csv")]) == 0
    report = json.loads(capsys.readouterr().out)
    model, table = (report[name]["ler"] for name in ("transliterator", "table"))
    assert model["low"] <= model["value"] <= model["high"] < table["low"]
    assert {"prediction": "بعد", "reference": "بعض", "count": 7} in report["table"]["confusions"]
    with (tmp_path / "errors.csv").open(encoding="utf-8-sig", newline="") as file:
        first_error = next(row for row in csv.DictReader(file) if row["model"] == "table")
    assert list(first_error.values())[1:5] == ["אכי", "اكي", "أخي", "וצל כתאבך יא"]

    assert main(arguments) == 0
    output = capsys.readouterr().out
    assert f"{model['value']:.2f}" in output.splitlines()[2]
    assert "7  got بعد  expected بعض" in output


def test_gold_is_scored_in_its_own_form_with_hebrew_output_as_an_error():
    gold_text = prepare_gold([{"words": ["אלאמר", "אנה", "איוב", "קאל"], "arabic": ["الامر", "انه", "ايوب", "ذهب"]}])

    def system(texts):
        return [{"text": "الأمر أنّه איוב قال"}]

    assert [(error.source, error.reference) for error in gold_text.list_errors(system, gold_text.rows)] == [
        ("איוב", "ايوب")
    ]
    assert score_rows(system, gold_text.rows, gold_text)["word_errors"].value == pytest.approx(100 / 3)


def test_target_alone_scores_the_diacritizer(tmp_path, capsys):
    (tmp_path / "gold.txt").write_text("\n".join([*read_lines("vocalised.txt"), "قَالَ فُي الْبَيْتِ"]), encoding="utf-8")
    assert main(["evaluate", "--target", str(tmp_path / "gold.txt"), "--errors", str(tmp_path / "errors.jsonl")]) == 0
    assert "got فِي  expected فُي" in capsys.readouterr().out
    errors = map(json.loads, (tmp_path / "errors.jsonl").read_bytes().splitlines())
    assert ("في", "البيت") in [(error["source"], error["right_context"]) for error in errors]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--errors", "errors.tsv"], "--errors requires"),
        (["kuzari", *GOLD_OPTIONS], "cannot be combined"),
        ([*GOLD_OPTIONS, "--model", "diacritizer"], "cannot load the model"),
        (["--source", str(SOURCE)], "give --source and --target"),
        (["kuzari-beam", "--baseline", "table"], "cannot be scored"),
    ],
)
def test_evaluate_rejects_invalid_arguments(capsys, arguments, message):
    assert main(["evaluate", *arguments]) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_errors_file_cannot_replace_the_gold_text(tmp_path):
    gold_path = tmp_path / "gold.txt"
    gold_path.write_text("قَالَ", encoding="utf-8")
    assert main(["evaluate", "--target", str(gold_path), "--errors", str(gold_path)]) == 1
    assert gold_path.read_text(encoding="utf-8") == "قَالَ"


@pytest.mark.parametrize(
    ("name", "header", "delimiter"),
    [("pairs[1].csv", "sep=;\nJudeo_Arabic;Arabic", ";"), ("pairs.tsv", "A title\njudeo_arabic\tarabic", "\t")],
)
def test_table_is_read_whole_by_its_own_name(tmp_path, name, header, delimiter):
    (tmp_path / "pairs1.csv").write_text("judeo_arabic,arabic\nקאל,قال", encoding="utf-8")
    (tmp_path / name).write_text("\n".join([header, *map(delimiter.join, LINE_PAIRS)]), encoding="utf-8")
    assert load_records(str(tmp_path / name), None, "train") == RECORDS


def test_local_datasets_leave_no_copy_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    datasets.Dataset.from_list(RECORDS).to_parquet(tmp_path / "data" / "train.parquet")
    for path in (tmp_path / "data" / "train.parquet", tmp_path / "data"):
        assert load_records(str(path), None, "train") == RECORDS
    assert not list(tmp_path.rglob("*.arrow"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.jsonl", "", "is empty"),
        ("corrupt.parquet", "text", "cannot read the dataset"),
        ("numbers.jsonl", '{"text": 3}', "'text' must be a string"),
        ("strings.csv", "words,arabic\nקאל,قال", "must be lists"),
        ("uneven.jsonl", '{"words": ["a", "b"], "arabic": ["a"]}', "must each have 2 items"),
    ],
)
def test_invalid_dataset_gets_one_line(tmp_path, capsys, name, content, message):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert main(["evaluate", "--dataset", str(tmp_path / name)]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_geniza_scores_arabic_and_hebrew_words_of_the_passage():
    row = {"text": "כתאב\n\nקאל [א]בו משה\n\nשלום x אלתורה", "first_line": 2, "labels": ["قال أبو موسى", "H ? M"]}

    def system(texts):
        return [{"text": "كتب\n\nقالّ [أ]بو משה\n\nشلوم x التوره"}]

    scores = score_rows(system, [row], BENCHMARKS["geniza"])
    assert scores["word_errors"].value == pytest.approx(100 / 3)
    assert scores["hebrew_converted"].value == 100


def test_geniza_without_labels_names_the_variable(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv(LABELS_VARIABLE, str(tmp_path / "missing.jsonl"))
    assert main(["evaluate", "geniza"]) == 1
    assert LABELS_VARIABLE in capsys.readouterr().err
