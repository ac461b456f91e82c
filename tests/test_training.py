import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import ROOT, read_lines, write_json_lines
from safetensors.torch import load_file

from warraq.evaluation import BENCHMARKS, score_rows
from warraq.inference.provenance import Provenance
from warraq.inference.runner import Runner
from warraq.modeling.features_labels import UNLABELLED, label_word
from warraq.modeling.lexicon_hebrew import HebrewLexicon
from warraq.modeling.lexicon_tables import dequantize_counts, hash_keys, hash_pairs
from warraq.modeling.modeling_letter_gru import FlatGru
from warraq.training.corpus import FOLD_COUNT
from warraq.training.corpus_hebrew import load_hebrew_corpus
from warraq.training.cpu_gru import CpuGru, use_cpu_gru
from warraq.training.lexicon_arabic import ArabicLexiconBuilder
from warraq.training.lexicon_builder import NEVER_HELD_OUT, FoldCounter, rank_candidates
from warraq.training.lexicon_hebrew import HebrewLexiconBuilder
from warraq.training.recipe import LexiconRecipe, Recipe, Source, Stage, read_recipe
from warraq.training.run import build_configs, train
from warraq.training.trainer import build_training_arguments, should_use_cpu
from warraq.training.word_embeddings import initialize_word_embeddings


@pytest.fixture(scope="module")
def short_recipe(recipe_file):
    recipe = read_recipe(recipe_file)
    return replace(recipe, stages=[replace(recipe.stages[0], steps=6, model={"dropout": 0.1})])


@pytest.fixture(scope="module")
def interrupted_run(short_recipe, tmp_path_factory):
    """The output directory of a run that stopped after one step."""
    directory = tmp_path_factory.mktemp("interrupted")
    assert train(short_recipe, directory, minutes=0) is None
    return directory


def test_default_architecture_learns_readings_and_hebrew_flags(tiny_model, rows):
    runner = Runner(tiny_model)
    assert score_rows(runner, rows, BENCHMARKS["kuzari"])["ler"].value < 2
    rows_without_readings = [row | {"arabic": [""] * len(row["words"])} for row in rows]
    assert score_rows(runner, rows_without_readings, BENCHMARKS["hebrew"])["f1"].value > 95


def test_terner_architecture_learns_readings(tiny_paper_model, rows):
    assert score_rows(Runner(tiny_paper_model), rows, BENCHMARKS["kuzari"])["ler"].value < 10


@pytest.mark.parametrize("fixture_name", ["tiny_tagger", "tiny_lstm"])
def test_diacritizer_learns_marks(request, fixture_name):
    rows = [{"text": line} for line in read_lines("vocalised.txt")]
    runner = Runner(request.getfixturevalue(fixture_name))
    assert score_rows(runner, rows, BENCHMARKS["books-full"])["wer"].value < 10


@pytest.mark.parametrize(
    ("word", "marked_only", "expected_count"),
    [("كِتَابٌ", False, 4), ("كِتاب", False, 1), ("كِتَابٌ", True, 3), ("كتاب", False, 0)],
)
def test_unmarked_letter_is_labelled_only_in_fully_vocalised_word(word, marked_only, expected_count):
    assert sum(label != UNLABELLED for label in label_word(word, "full", marked_only).labels) == expected_count


def test_fold_counter_excludes_held_out_fold():
    counter = FoldCounter(np.array([0, 0, 1, 0]), np.array([0, 1, 1, NEVER_HELD_OUT]), 2, np.array([1, 2, 4, 8]))
    assert [counter.get_counts(fold).tolist() for fold in (0, 1, None)] == [[10, 4], [9, 0], [11, 4]]


def test_rank_candidates_prunes_by_rank_and_share():
    keys = np.array([0, 1, 0, 0, 1])
    ranking = rank_candidates(keys, np.array([2, 1, 5, 3, 99]), max_candidates=2, min_share=0.05)
    assert ranking.ranks.tolist() == [2, 1, 0, 1, 0]
    assert ranking.is_kept.tolist() == [False, False, True, True, True]
    assert ranking.find_ambiguous_keys(2).tolist() == [True, False]


def test_arabic_fold_lexicon_excludes_its_fold(vocalised_file):
    sources = [Source(str(vocalised_file))]
    lexicons = ArabicLexiconBuilder(LexiconRecipe(sources, sources), 100).build_all_lexicons()
    counts = [dequantize_counts(lexicon.forms.find(hash_keys(["كتابك"]))[0, 0]) for lexicon in lexicons]
    assert counts == pytest.approx([3, 3, 3, 3, 4], rel=0.1)


def test_initial_embeddings_are_closest_for_words_with_the_same_neighbours(tmp_path):
    verbs, nouns = ["كتب", "نسخ"], ["دار", "سوق"]
    lines = [f"ثم {verb} ذلك" for verb in verbs] + [f"من {noun} هناك" for noun in nouns]
    rows = [{"work": "own", "text": line, "style": "full"} for line in lines * 20]
    sources = [Source(str(write_json_lines(tmp_path / "rows.jsonl", rows)))]
    lexicon = ArabicLexiconBuilder(LexiconRecipe(sources, sources), 20).build_lexicon(None)
    embedding = torch.nn.Embedding(20, 4)
    initialize_word_embeddings(embedding, sources, lexicon)
    vectors = embedding.weight[lexicon.find_word_ids(verbs + nouns)[:, 0]]
    assert torch.cdist(vectors, vectors).fill_diagonal_(torch.inf).argmin(dim=1).tolist() == [1, 0, 3, 2]


def test_transliterator_embeddings_are_closest_for_words_with_the_same_neighbours(tmp_path):
    verbs, nouns = ["כתב", "נסכ"], ["דאר", "סוק"]
    lines = [["קד", verb, "הדא"] for verb in verbs] + [["פי", noun, "מצר"] for noun in nouns]
    labels = {"work": "own", "section": "", "arabic": ["كتب"] * 3, "hebrew": [False] * 3, "form": "paper"}
    rows = [labels | {"words": words} for words in lines * 20]
    sources = [Source(str(write_json_lines(tmp_path / "rows.jsonl", rows)))]
    lexicon = HebrewLexiconBuilder(LexiconRecipe(sources, sources, sources, sources), 20).build_lexicon(None)
    embedding = torch.nn.Embedding(20, 4)
    initialize_word_embeddings(embedding, sources, lexicon)
    vectors = embedding.weight[lexicon.vocabulary.find(hash_keys(verbs + nouns))[:, 0].tolist()]
    assert torch.cdist(vectors, vectors).fill_diagonal_(torch.inf).argmin(dim=1).tolist() == [1, 0, 3, 2]


def test_word_embeddings_require_a_lexicon(tmp_path):
    recipe = replace(read_recipe(ROOT / "recipes" / "lstm-attention.toml"), word_embeddings=[Source("prose")])
    with pytest.raises(ValueError, match=r"word_embeddings requires a \[lexicon\]"):
        train(recipe, tmp_path)


def test_hebrew_fold_lexicon_excludes_its_fold(recipe_file, rows, rows_file, tmp_path):
    lexicons = list(HebrewLexiconBuilder(read_recipe(recipe_file).lexicon, 100).build_all_lexicons())
    row_folds = load_hebrew_corpus(Source(str(rows_file))).folds
    assert len(lexicons) == FOLD_COUNT + 1
    lexicons[-1].save(tmp_path / "lexicon.npz")
    lexicons[-1] = HebrewLexicon.load(tmp_path / "lexicon.npz")
    for fold, lexicon in enumerate(lexicons):
        expected = sum(row["arabic"].count("في") for row in np.array(rows)[row_folds != fold])
        assert dequantize_counts(lexicon.readings.find(hash_keys(["פי"]))[0, 0]) == pytest.approx(expected, rel=0.11)


def test_hebrew_bigram_stores_rank_of_reading_in_its_context(tmp_path):
    words = ["קאל", "אן"] * 5 + ["יגב", "אן"] * 3
    readings = ["قال", "إن"] * 5 + ["يجب", "أن"] * 3
    row = {"work": "a", "section": "1", "words": words, "arabic": readings, "hebrew": [False] * 16, "form": "paper"}
    sources = [Source(str(write_json_lines(tmp_path / "rows.jsonl", [row])))]
    lexicon = HebrewLexiconBuilder(LexiconRecipe(sources, sources, sources, sources), 10).build_lexicon(None)
    bigram_hashes = hash_pairs(hash_keys(["קאל", "יגב", "אנ"]), hash_keys(["אנ", "אנ", "קאל"]))
    # The last bigram is not stored, because its second word has only one reading.
    assert lexicon.after.find(bigram_hashes)[:, 0].tolist() == [1, 2, 0]


@pytest.mark.parametrize("optimizer", ["muon", "soap"])
def test_interrupted_run_resumes_to_identical_weights(short_recipe, optimizer, tmp_path):
    short_recipe = replace(short_recipe, stages=[replace(short_recipe.stages[0], optimizer=optimizer, steps=13)])
    expected_directory = train(short_recipe, tmp_path / "uninterrupted")
    output_directory = tmp_path / "resumed"
    for _ in range(2):
        assert train(short_recipe, output_directory, minutes=0) is None
    assert (output_directory / "only" / "checkpoint-2").is_dir()
    # Settings that do not affect the weights can change.
    recipe = replace(short_recipe, trainer=short_recipe.trainer | {"logging_steps": 3, "save_steps": 4})
    weights = load_file(train(recipe, output_directory) / "model.safetensors")
    torch.testing.assert_close(weights, load_file(expected_directory / "model.safetensors"), atol=0, rtol=0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seed": 5}, "seed was 0, and is now 5"),
        ({"trainer": {"warmup_steps": 2, "use_cpu": True}}, "trainer.warmup_steps was 5, and is now 2"),
    ],
)
def test_resuming_rejects_changed_settings(short_recipe, interrupted_run, changes, message):
    with pytest.raises(ValueError, match=message):
        train(replace(short_recipe, **changes), interrupted_run)


def test_resuming_accepts_settings_without_newer_stage_keys(short_recipe, interrupted_run, tmp_path):
    directory = shutil.copytree(interrupted_run, tmp_path / "run")
    path = directory / "only" / "settings.json"
    settings = json.loads(path.read_text())
    del settings["stages"]["only"]["processor"], settings["stages"]["only"]["teacher"], settings["word_embeddings"]
    path.write_text(json.dumps(settings))
    assert train(short_recipe, directory) == directory / "model"


def test_resuming_rejects_directory_without_settings(short_recipe, tmp_path):
    (tmp_path / "only" / "checkpoint-1").mkdir(parents=True)
    with pytest.raises(ValueError, match=r"has no settings\.json"):
        train(short_recipe, tmp_path)


@pytest.mark.parametrize("path", sorted((ROOT / "recipes").rglob("*.toml")), ids=lambda path: path.name)
def test_shipped_recipe_is_valid(path, tmp_path):
    for reduced in (False, True):
        recipe = read_recipe(path, reduced)
        assert len(build_configs(recipe)) == len(recipe.stages)
        for stage in recipe.stages:
            assert build_training_arguments(recipe, stage, tmp_path).max_steps == stage.steps


def test_extending_recipe_overrides_only_named_settings(tmp_path):
    (tmp_path / "base.toml").write_text(
        "model = { hidden_size = 64, dropout = 0.1, reduced = { hidden_size = 8 } }\n"
        "stages = [{ name = 'a', steps = 1, learning_rate = 1.0 },"
        " { name = 'b', steps = 9, learning_rate = 1.0, reduced = { steps = 3 } }]"
    )
    path = tmp_path / "derived.toml"
    path.write_text("extends = 'base.toml'\nmodel = { dropout = 0.2 }\nstages = [{ name = 'b', learning_rate = 2.0 }]")
    assert read_recipe(path) == Recipe([Stage("b", 9, 2.0)], model={"hidden_size": 64, "dropout": 0.2})
    assert read_recipe(path, reduced=True) == Recipe([Stage("b", 3, 2.0)], model={"hidden_size": 8, "dropout": 0.2})
    path.write_text("extends = 'derived.toml'")
    with pytest.raises(ValueError, match="not a valid recipe"):
        read_recipe(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hidden_size", "hiden_size", "no setting 'hiden_size'"),
        ("warmup_steps", "warmup", "no setting 'warmup'"),
        ("warmup_steps", "per_device_train_batch_size", "per_device_train_batch_size=5.*windows"),
        ("warmup_steps = 5", "eval_strategy = 'steps'", "eval_strategy='steps' requires benchmarks"),
        ("context_size = 16", "context_layers = 0", "context_layers=0 uses no lexicon"),
        ("window_words", "words", "not a valid recipe"),
        ('optimizer = "muon"', 'teacher = "diacritizer"', "teacher='diacritizer' requires a diacritizer"),
        ('"muon"', '"lion"', "optimizer='lion' is unknown"),
    ],
)
def test_invalid_recipe_is_rejected_before_any_output(recipe_file, tmp_path, old, new, message):
    path = tmp_path / "recipe.toml"
    path.write_text(recipe_file.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        train(read_recipe(path), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_validation_scores_are_recorded_in_provenance(short_recipe, rows, tmp_path, monkeypatch):
    def score_small_corpus(system, benchmark_name, split):
        return score_rows(system, rows, BENCHMARKS[benchmark_name])

    monkeypatch.setattr("warraq.training.trainer.score_benchmark", score_small_corpus)
    recipe = replace(short_recipe, validation=["kuzari"], trainer=short_recipe.trainer | {"eval_steps": 3})
    model_directory = train(recipe, tmp_path)
    [(benchmark, metric, value)] = Provenance.read(model_directory).results
    assert (benchmark, metric) == ("kuzari, validation split", "LER")
    assert value == pytest.approx(score_small_corpus(Runner(model_directory), "kuzari", "")["ler"].value, abs=0.01)


def test_recipe_can_set_eval_strategy(short_recipe, tmp_path):
    recipe = replace(short_recipe, validation=["kuzari"], trainer={"eval_strategy": "no"})
    assert build_training_arguments(recipe, recipe.stages[0], tmp_path).eval_strategy == "no"


def test_bfloat16_is_disabled_on_cpu_without_support(short_recipe, tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cpu.get_capabilities", dict)
    recipe = replace(short_recipe, trainer={"bf16": True, "use_cpu": True})
    assert build_training_arguments(recipe, recipe.stages[0], tmp_path).mixed_precision == "no"


def test_tf32_is_disabled_on_cpu(short_recipe, tmp_path):
    recipe = replace(short_recipe, trainer={"tf32": True, "use_cpu": True})
    assert not build_training_arguments(recipe, recipe.stages[0], tmp_path).tf32


@pytest.mark.parametrize(("device_type", "expected"), [("mps", True), ("cuda", False)])
def test_mps_is_not_selected_for_training(monkeypatch, device_type, expected):
    monkeypatch.setattr("torch.accelerator.current_accelerator", lambda check_available: torch.device(device_type))
    assert should_use_cpu() is expected


def test_cpu_gru_matches_torch_outputs_and_gradients():
    torch.manual_seed(0)
    reference = FlatGru(5, 7, 2, bidirectional=True)
    model = torch.nn.ModuleDict({"gru": reference})
    use_cpu_gru(model)
    assert isinstance(model["gru"], CpuGru)
    inputs = torch.randn(18, 5, requires_grad=True)
    output_weights = torch.randn(18, 14)

    def compute_outputs_and_gradients(gru):
        outputs = gru(inputs, torch.tensor([3, 1, 6, 2, 6]))
        return outputs, *torch.autograd.grad((outputs * output_weights).sum(), [inputs, *reference.parameters()])

    torch.testing.assert_close(compute_outputs_and_gradients(model["gru"]), compute_outputs_and_gradients(reference))
