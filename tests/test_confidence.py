import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import DATA, read_lines
from transformers import AutoProcessor, pipeline

import warraq.pipelines  # noqa: F401
from warraq.evaluation import score_benchmark
from warraq.evaluation.corpus_benchmark import CorpusBenchmark
from warraq.finetuning import finetune
from warraq.inference.runner import Runner
from warraq.metrics.error_rates import count_calibration_terms
from warraq.modeling.decoding_confidence import ConfidenceModel
from warraq.modeling.features_confidence import build_confidence_features
from warraq.training.calibration import calibrate_model
from warraq.training.calibration_solver import ConfidenceSamples, fit_confidence_model
from warraq.training.recipe import read_recipe
from warraq.training.run import build_configs, train

FORMAT_1 = DATA / "format_1"
BENCHMARKS = {"gru-ctc": "kuzari-confidence", "tagger": "fadel-confidence"}


@pytest.fixture(scope="module", autouse=True)
def small_validation_splits(rows):
    """Replace the corpora. A fifth of the references disagree with what the tiny models were trained on."""
    kuzari_rows = [
        row | {"arabic": [reading and reading + "ء" * (index % 5 == 0) for index, reading in enumerate(row["arabic"])]}
        for row in rows
    ]
    lines = read_lines("vocalised.txt")
    fadel_rows = [{"text": line} for line in lines * 4]
    fadel_rows += [{"text": line.replace("\N{ARABIC FATHA}", "\N{ARABIC DAMMA}")} for line in lines]

    def load_rows(benchmark, split):
        assert split == "validation"
        return {"kuzari": kuzari_rows, "fadel": fadel_rows}[benchmark.dataset]

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(CorpusBenchmark, "load_rows", load_rows)
        yield


@pytest.fixture(scope="module")
def calibrated(small_validation_splits, tmp_path_factory):
    """A directory with a calibrated copy of each stored model that has a lexicon."""
    directory = tmp_path_factory.mktemp("calibrated")
    for name, benchmark_name in BENCHMARKS.items():
        shutil.copytree(FORMAT_1 / name, directory / name)
        calibrate_model(directory / name, [benchmark_name])
    return directory


def read_texts(name):
    return json.loads((FORMAT_1 / f"{name}.json").read_bytes())["inputs"]


def predict_words(system, texts, **options):
    return [word for result in system(texts, return_words=True, **options) for word in result["words"]]


def get_scores(words):
    return [word["score"] for word in words]


def test_calibration_error_sums_the_gaps_of_bins():
    overconfident = [(0.9, index < 3) for index in range(10)]
    underconfident = [(0.4, index < 5) for index in range(10)]
    counts = count_calibration_terms([overconfident, [], underconfident])
    assert counts == [(pytest.approx(2), 10), (0, 0), (pytest.approx(1), 10)]


def test_solver_recovers_the_parameters_that_generated_its_samples():
    generator = np.random.default_rng(0)
    features = generator.normal(3, 2, (100_000, 2)).astype(np.float32)
    log_odds = generator.normal(3, 3, len(features))
    shifted = 1 / (1 + np.exp(-(0.7 * log_odds + 0.3 * features[:, 0] - 1)))
    expected = shifted / (1 + np.exp(-(3 - 0.2 * features[:, 1])))
    probabilities = 1 / (1 + np.exp(-log_odds))
    model = fit_confidence_model(ConfidenceSamples(features, probabilities, generator.random(len(features)) > expected))
    assert model.slope == pytest.approx(0.7, abs=0.05)
    calibrate = ConfidenceModel.from_dict(model.to_dict()).create_calibrator(features)
    scores = [calibrate(index, probabilities[index])[0] for index in range(1000)]
    assert np.abs(scores - expected[:1000]).mean() < 0.02


@pytest.mark.parametrize("probability", [0.0, 0.3, 0.9, 1.0, 1 + 1e-7])
@pytest.mark.parametrize("shift", [-4, 4])
def test_alternatives_never_gain_probability(probability, shift):
    model = ConfidenceModel(0.8, np.zeros((2, 1)), np.array([shift, 4.0]))
    score, factor = model.create_calibrator(np.zeros((1, 1)))(0, probability)
    assert 0 < score < 1
    assert 0 < factor <= 1
    assert score + factor * (1 - probability) <= 1


def test_version_1_features_are_stable_and_stay_within_a_window():
    inputs = {
        "word_lengths": np.array([4, 1, 2]),
        "window_lengths": np.array([2, 1]),
        "word_features": np.array([[7.0], [8.0], [9.0]]),
    }
    features = build_confidence_features(inputs, np.array([1.0, 2, 3, 4, 5, 6, 7]), [np.array([True, False, True])])
    edge = np.exp(-5)
    # The word, its first, last and worst inner letter; the previous and the next word; the length.
    expected = [[10, 1, 4, 3, edge, 5, 4], [5, 5, 5, 0, 10, edge, 1], [13, 6, 7, 0, edge, edge, 2]]
    np.testing.assert_allclose(np.exp(features[:, :7]), expected, atol=1e-3)
    assert features[:, 7:].tolist() == [[1, 7], [0, 8], [1, 9]]


@pytest.mark.parametrize("name", BENCHMARKS)
def test_fit_lowers_the_calibration_error(name, calibrated):
    before, after = (
        score_benchmark(Runner(directory / name), BENCHMARKS[name], "validation")["calibration_error"].value
        for directory in (FORMAT_1, calibrated)
    )
    assert after < before / 2


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gru-ctc", {}),
        ("gru-ctc", {"keep_hebrew": False, "marks": False}),
        ("gru-ctc", {"expand_abbreviations": True, "numerals": True, "join_articles": True}),
        ("tagger", {}),
        ("tagger", {"case_endings": False}),
    ],
)
def test_calibration_changes_only_scores_and_keeps_their_sum_below_one(name, options, calibrated):
    texts = [*read_texts(name), "", "قال אברהם في الספר", "פי אל כתאב"]
    before = predict_words(Runner(FORMAT_1 / name), texts, **options)
    after = predict_words(Runner(calibrated / name), texts, **options)
    assert [word["text"] for word in after] == [word["text"] for word in before]
    assert get_scores(after) != get_scores(before)
    for word in after:
        assert 0 <= word["score"] + sum(get_scores(word["alternatives"])) <= 1.0005


def test_typed_marks_and_glossary_readings_keep_the_score_one(calibrated):
    assert get_scores(predict_words(Runner(calibrated / "tagger"), ["كَتَبَ"])) == [1]
    assert get_scores(predict_words(Runner(calibrated / "gru-ctc"), ["כתאב"], glossary={"כתאב": "كتّاب"})) == [1]


@pytest.mark.parametrize("name", BENCHMARKS)
def test_saved_pipeline_gives_the_calibrated_scores(name, calibrated, tmp_path):
    texts = read_texts(name)
    runner = Runner(calibrated / name)
    expected = pytest.approx(get_scores(predict_words(runner, texts)), abs=0.02)
    assert get_scores(predict_words(Runner(FORMAT_1 / name), texts)) != expected
    pipeline(runner.task, model=calibrated / name).save_pretrained(tmp_path)
    assert get_scores(predict_words(pipeline(runner.task, model=tmp_path), texts)) == expected
    assert get_scores(predict_words(Runner(tmp_path), texts)) == expected


def test_finetuning_removes_the_confidence_model(calibrated, tmp_path):
    records = [{"text": line} for line in read_lines("vocalised.txt") * 16]
    finetune(records, tmp_path / "model", model=calibrated / "tagger", passes=0.1)
    assert AutoProcessor.from_pretrained(calibrated / "tagger").confidence_model["version"] == 1
    assert AutoProcessor.from_pretrained(tmp_path / "model").confidence_model is None


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "version 2.*upgrade"),
        ({"biases": [1]}, "biases of shape"),
        ({"weights": [[0], [0]]}, "has 1 features"),
    ],
)
def test_unusable_confidence_model_is_refused(changes, message, calibrated, tmp_path):
    directory = shutil.copytree(calibrated / "tagger", tmp_path / "model")
    config = json.loads((directory / "processor_config.json").read_bytes())
    config["confidence_model"] |= changes
    (directory / "processor_config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match=message):
        predict_words(Runner(directory), ["كتب"])


def test_recipe_calibrates_its_finished_model(recipe_file, tmp_path):
    recipe = read_recipe(recipe_file)
    recipe = replace(recipe, calibration=["kuzari-respelt"], stages=[replace(recipe.stages[0], steps=2)])
    model_directory = train(recipe, tmp_path)
    assert Runner(model_directory).processor.confidence_model is not None


@pytest.mark.parametrize("benchmark_name", ["geniza", "amanat", "fadel", "search"])
def test_recipe_refuses_a_benchmark_that_it_may_not_fit_on(benchmark_name, recipe_file):
    with pytest.raises(ValueError, match=f"calibration requires.*{benchmark_name}"):
        build_configs(replace(read_recipe(recipe_file), calibration=[benchmark_name]))


def test_model_without_a_lexicon_is_refused():
    with pytest.raises(ValueError, match="requires a model with a lexicon"):
        calibrate_model(FORMAT_1 / "lstm-attention", ["fadel"])
