"""The evaluation methods and options that only the papers' experiments use."""

from collections import Counter

from transformers import AutoProcessor

from warraq.evaluation import BENCHMARKS, beam, score_rows
from warraq.evaluation.transliteration import shuffle_tokens


def make_row(words, arabic):
    return {
        "work": "",
        "section": "",
        "words": words,
        "arabic": arabic,
        "hebrew": [False] * len(words),
        "form": "paper",
    }


def test_shuffling_keeps_each_word_with_its_reading():
    words = [str(index) for index in range(20)]
    [shuffled] = shuffle_tokens([make_row(words[:9], words[:9]), make_row(words[9:], words[9:])])
    assert shuffled["words"] == shuffled["arabic"] != words
    assert sorted(shuffled["words"], key=int) == words


def test_reranking_prefers_a_frequent_word_in_the_beam(monkeypatch):
    def predict_words(texts, **_):
        def make_word(start, text, alternative):
            return {"start": start, "text": text, "score": 0.6, "alternatives": [{"text": alternative, "score": 0.4}]}

        return [{"words": [make_word(0, "خرغ", "خرج"), make_word(4, "من", "منّ")]}]

    monkeypatch.setattr(beam, "load_word_counts", lambda: Counter({"خرج": 3, "من": 50}))
    scores = score_rows(predict_words, [make_row(["כרג", "מן"], ["خرج", "من"])], BENCHMARKS["kuzari-beam"])
    assert {name: estimate.value for name, estimate in scores.items()} == {
        "first": 50,
        "first_reranked": 100,
        "in_top_five": 100,
    }


def test_chunk_words_limits_tagger_windows(tiny_tagger):
    processor = AutoProcessor.from_pretrained(tiny_tagger)
    text = "وصل كتابك يا أخي وسيدي\nوقرأته"
    assert processor(text)["window_lengths"].tolist() == [6]
    processor.chunk_words = 3
    assert processor(text)["window_lengths"].tolist() == [3, 2, 1]
