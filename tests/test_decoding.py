from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pytest

from warraq.modeling.decoding_ctc import CtcDecoder
from warraq.modeling.utils_arrays import Alphabet

ALPHABET = Alphabet({"<blank>": 0, "a": 1, "b": 2})


def create_decoder(probabilities, lengths, beam_width):
    return CtcDecoder(
        np.log(np.array(probabilities, np.float32)).reshape(-1, 2, 3), np.array(lengths), ALPHABET, beam_width
    )


def test_repeats_merge_within_a_word_and_not_across_words():
    a, blank = [0.1, 0.8, 0.1], [0.8, 0.1, 0.1]
    decoder = create_decoder([a, a, blank, a, a, a, blank, blank], [2, 1, 1], beam_width=1)
    assert [decoder.get_reading(word) for word in range(3)] == ["aa", "a", ""]


def test_search_finds_a_reading_that_greedy_decoding_misses():
    probabilities = [[0.5, 0.45, 0.05]] * 2
    assert create_decoder(probabilities, [1], beam_width=1).get_reading(0) == ""
    assert create_decoder(probabilities, [1], beam_width=5).get_reading(0) == "a"


def test_wide_beam_sums_all_paths():
    probabilities = np.random.default_rng(0).dirichlet([3, 3, 3], size=4)
    expected = defaultdict(float)
    for path in product(range(3), repeat=4):
        reading = "".join(ALPHABET.characters[label] for label, _ in groupby(path))
        expected[reading] += probabilities[range(4), path].prod()
    assert dict(create_decoder(probabilities, [2], beam_width=50).get_candidates(0)) == pytest.approx(
        expected, abs=1e-5
    )
