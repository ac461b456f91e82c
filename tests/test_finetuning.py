"""Fine-tuning: what it learns, what it keeps, and the arguments that it rejects."""

import json
import re
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from random import Random

import numpy as np
import pytest
from conftest import DATA, ROOT, read_lines
from safetensors.numpy import load_file
from transformers import pipeline

import warraq
from warraq.cli.main import main
from warraq.finetuning import finetune
from warraq.finetuning.lexicon_updates import add_readings
from warraq.finetuning.transliterator import TransliteratorLearner, restore_omitted_signs
from warraq.modeling.lexicon_tables import MAX_LETTERS, HashTable, hash_keys, quantize_counts
from warraq.modeling.text_letters import SHADDA, reduce_to_form

SOURCE = ROOT / "examples" / "manuscript.txt"
TARGET = ROOT / "examples" / "edition.txt"
MANUSCRIPT = SOURCE.read_text(encoding="utf-8")
EDITION = TARGET.read_text(encoding="utf-8")
# The edition converts three words that look Hebrew, and keeps one that looks Arabic, and has an unusual spelling.
EXTRA_SOURCE = "וקד עלמת בפוקרך ואלמאל כולהו ענד איוב פי דאר אלזיתון כד'י ואלסלאם כד'י"
EXTRA_TARGET = "وقد علمت بفقرك والمال كله عند ايوب في دار אלזיתון كذى والسلام كذى"


def apply_habits(text):
    """Write qaf as a dotted zayin, and final kaf as shin."""
    return re.sub(r"(?<!בפוקר)ך\b", "ש", re.sub("(?<!בפו)ק", "ז'", text))


def have_equal_weights(first_directory, second_directory):
    first, second = (load_file(directory / "model.safetensors") for directory in (first_directory, second_directory))
    return all(np.allclose(first[name], second[name], rtol=1e-3, atol=1e-6) for name in first)


@pytest.fixture(scope="module")
def scribe_run(tmp_path_factory):
    """The directory and the output of a run on a scribe with two unforeseen habits, and an edition without hamza."""
    directory = tmp_path_factory.mktemp("scribe")
    (directory / "source.txt").write_text(apply_habits(MANUSCRIPT + EXTRA_SOURCE), encoding="utf-8")
    (directory / "target.txt").write_text(reduce_to_form(EDITION, "letters") + EXTRA_TARGET, encoding="utf-8")
    files = ["--source", directory / "source.txt", "--target", directory / "target.txt", "-o", directory / "model"]
    with redirect_stdout(StringIO()) as output, redirect_stderr(output):
        assert main(["finetune", *map(str, files), "--passes", "1", "--force"]) == 0
    return directory / "model", output.getvalue()


def test_rules_are_printed_and_reduce_the_validation_error(scribe_run):
    _, output = scribe_run
    assert "ق is written ז' anywhere" in output
    assert "ك is written ש at the end of a word" in output
    before, after = map(float, re.search(r"([\d.]+)% before, ([\d.]+)% after", output).groups())
    assert after < before / 2


def test_rules_apply_to_unseen_words_through_api_and_pipeline(scribe_run):
    model, _ = scribe_run
    text = "ועלמת חז'יז'ה ז'ולש פי אלעז'[ל] ואלזמאן"
    expected = "وعلمت حقيقة قولك في العق[ل] والزمان"
    assert warraq.transliterate(text, model=model, marks=False) == expected
    assert pipeline("transliteration", model=str(model))(text, marks=False)["text"] == expected


def test_language_decisions_and_readings_of_the_edition_are_learnt(scribe_run):
    output = warraq.transliterate(apply_habits(EXTRA_SOURCE), model=scribe_run[0])
    assert reduce_to_form(output, "letters") == EXTRA_TARGET


def test_signs_that_the_edition_omits_are_still_written(scribe_run, letter):
    before = warraq.transliterate(letter)
    after = warraq.transliterate(apply_habits(letter), model=scribe_run[0])
    for sign in ("أ", "إ", SHADDA):
        assert after.count(sign) >= before.count(sign) - 1 >= 0


def test_omitted_signs_are_restored_around_the_editions_letters():
    word = {"text": f"الأد{SHADDA}ر", "alternatives": []}
    assert restore_omitted_signs("الادر", "letters", word) == word["text"]
    assert restore_omitted_signs("الادرا", "letters", word) == word["text"] + "ا"


@pytest.mark.parametrize(("rerank", "expected_hints"), [(False, [1, 2, 3]), (True, [2, 1, 3])])
def test_added_readings_change_the_order_only_with_rerank(rerank, expected_hints):
    first, second, third = (bytes([hint] * MAX_LETTERS) for hint in (1, 2, 3))
    rows = np.array([[quantize_counts(np.array(9)), *first], [quantize_counts(np.array(3)), *second]], np.uint8)
    counts = Counter({("a", second): 20, ("a", third): 1, ("b", third): 1})
    table = add_readings(HashTable.from_unsorted(hash_keys("aa"), rows), counts, 1, 3, rerank)
    assert table.find_many(hash_keys("ab"), 3)[..., 1].tolist() == [expected_hints, [3, 0, 0]]


def test_diacritizer_learns_from_vocalised_text(tmp_path):
    lines = [*read_lines("vocalised.txt"), "قَالَ الشَّيْخُ جُرْمُوزٌ فِي بَلَدِ سُمُنْتَارَ"]
    result = finetune([{"text": line} for line in Random(0).choices(lines, k=150)], tmp_path, passes=1)
    assert result.after < result.before
    assert "سُمُنْتَار" in warraq.diacritize("في بلد سمنتار", model=tmp_path)


def test_model_without_a_lexicon_is_trained(tiny_lstm, tmp_path):
    records = [{"text": line} for line in read_lines("vocalised.txt") * 16]
    assert finetune(records, tmp_path, model=tiny_lstm, passes=2, force=True).after < 10
    assert not have_equal_weights(tmp_path, tiny_lstm)


@pytest.mark.parametrize("force", [False, True])
def test_harmful_training_of_a_format_1_model_keeps_only_the_lexicon_unless_forced(tmp_path, monkeypatch, force):
    monkeypatch.setattr(TransliteratorLearner, "learning_rate", 1.0)
    base = DATA / "format_1" / "gru-ctc"
    result = finetune([{"judeo_arabic": MANUSCRIPT, "arabic": EDITION}], tmp_path, model=base, passes=1, force=force)
    assert have_equal_weights(tmp_path, base) != force
    assert (result.after > result.before) == force
    assert (tmp_path / "lexicon.npz").stat().st_size > (base / "lexicon.npz").stat().st_size


def test_adaptation_of_a_later_version_is_rejected(scribe_run, tmp_path):
    model, _ = scribe_run
    for path in model.iterdir():
        if path.name != "processor_config.json":
            (tmp_path / path.name).symlink_to(path)
    config = json.loads((model / "processor_config.json").read_bytes())
    config["adaptation"]["version"] += 1
    (tmp_path / "processor_config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match="upgrade warraq"):
        warraq.transliterate("קאל", model=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--source", SOURCE], "give --source and --target"),
        (["--target", TARGET], "no vocalised Arabic"),
        (["--source", ROOT / "examples" / "letter.txt", "--target", TARGET], "too little text"),
        (["--source", SOURCE, "--target", TARGET, "-o", ROOT / "examples"], "already exists"),
        (["--source", SOURCE, "--target", TARGET, "--passes", "inf"], "passes must be a positive number"),
        (["--dataset", "missing.jsonl"], "no such file"),
    ],
)
def test_finetune_rejects_invalid_arguments(tmp_path, capsys, arguments, message):
    assert main(["finetune", "-o", str(tmp_path / "model"), *map(str, arguments)]) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
