import evaluate
import pytest

from warraq import metrics
from warraq.evaluation import BENCHMARKS, score_rows
from warraq.evaluation.baselines import run_letter_table_baseline
from warraq.metrics.diacritic_errors import count_diacritic_errors
from warraq.metrics.error_rates import bootstrap_rate, compute_percentage, count_f1_terms


def test_ler():
    scores = evaluate.load(metrics.LER).compute(predictions=["ab", "abcdefgh"], references=["aX", "abcdefgh"])
    assert scores == {"ler": 10, "mean_ler": 25}


def test_word_errors():
    scores = evaluate.load(metrics.WORD_ERRORS).compute(predictions=["a b d"], references=["a x c d"])
    assert scores == {"word_errors": 50}


@pytest.mark.parametrize(("path", "key"), [(metrics.LER, "ler"), (metrics.WORD_ERRORS, "word_errors")])
def test_form_hides_what_an_edition_does_not_record(path, key):
    metric = evaluate.load(path)
    texts = {"predictions": ["أنّه"], "references": ["انَه"]}
    assert metric.compute(**texts, form="unmarked")[key] > 0
    assert metric.compute(**texts, form="letters")[key] == 0


def test_f1():
    assert compute_percentage(count_f1_terms([True, True, False, False], [True, False, True, False])) == 50


def test_interval_narrows_with_more_blocks():
    small_sample, large_sample = (bootstrap_rate([(0, 10), (2, 10)] * count) for count in (5, 500))
    assert small_sample.low < large_sample.low < large_sample.value == 10 < large_sample.high < small_sample.high


def test_only_aligned_words_are_scored_each_with_a_space():
    row = {
        "section": "1",
        "words": ["שי,", "תורה", "קאל"],
        "arabic": ["شيء", "", "قال"],
        "hebrew": [False, True, False],
    }
    scores = score_rows(run_letter_table_baseline, [row | {"form": "paper"}], BENCHMARKS["kuzari"])
    assert scores["ler"].value == pytest.approx(100 / 8)
    assert scores["word_errors"].value == 50


def test_diacritic_errors_with_and_without_endings():
    scores = evaluate.load(metrics.DIACRITICS).compute(predictions=["كَتَبُ، لَهُ", "مِنْ"], references=["كَتَبَ لَهُ", "مَنْ"])
    expected = {"der": 200 / 7, "wer": 200 / 3, "der_no_endings": 25, "wer_no_endings": 100 / 3, "sentence_wer": 75}
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize(
    ("prediction", "reference", "comparison", "wer"),
    [
        ("كِتَابٌ قَالَ", "كِتابٌ قال", "exact", 100),
        ("كِتَابٌ قَالَ", "كِتابٌ قال", "marked-only", 0),
        ("كُتَابٌ قَالَ", "كِتاب قال", "marked-only", 50),
        ("إِلَى الْبَيْتِ كِتَابًا", "إلى البَيتِ كِتاباً", "house-neutral", 0),
        ("الْبَيْتُ", "البَيتِ", "house-neutral", 100),
        ("اَنْ", "أَنْ", "exact", 0),
        ("قَالَ", "ثُمَّ قَالَ", "exact", 50),
    ],
)
def test_comparisons(prediction, reference, comparison, wer):
    assert compute_percentage(count_diacritic_errors([prediction], [reference], comparison)["wer"]) == wer
