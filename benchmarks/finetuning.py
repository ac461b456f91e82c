"""Measure what fine-tuning gains, on a real author and on simulated scribes.

python benchmarks/finetuning.py --sizes 500 2000 --scribes 4
"""

import argparse
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from warraq.alignment import split_row
from warraq.datasets_scripts import load
from warraq.datasets_scripts.builder import Row, slice_row
from warraq.datasets_scripts.preprocessing.augmentation import apply_final_forms
from warraq.evaluation import BENCHMARKS, score_rows
from warraq.finetuning import finetune
from warraq.inference.runner import Runner, load_runner
from warraq.modeling.text_hebrew import HEBREW_WORD, normalize_hebrew_word
from warraq.modeling.utils_formats import TRANSLITERATION

SCRIBE_PAIR_COUNT = 2000
SCRIBE_TEST_PAIR_COUNT = 5000
CONSONANTS = "ב ג' ד ד' ז ח ט כ כ' ל מ נ ס ע פ צ צ' ק ר ש ת ת'".split()
LETTERS = "אבגדהוזחטיכלמנסעפצקרשת"
PREFIXES = "אל ואל באל לל ו פ ב י ת".split()
ENDINGS = "ה הא המ נא ונ ינ את וא י כ".split()
MIN_HABIT_PROBABILITY = 0.6


class Habit(NamedTuple):
    """A substitution that a simulated scribe makes in this share of the normalized spellings that match."""

    pattern: str
    replacement: str
    probability: float


def mutate_affix(affix: str, random: Random) -> str:
    """Return `affix` with one letter inserted, replaced or deleted.

    Args:
        affix: A prefix or an ending, in Hebrew letters.
        random: The random number generator.

    Returns:
        The mutated affix.
    """
    while True:
        start = random.randrange(len(affix) + 1)
        mutated = affix[:start] + random.choice(["", random.choice(LETTERS)]) + affix[start + random.randrange(2) :]
        if mutated and mutated != affix:
            return mutated


def draw_habits(random: Random) -> list[Habit]:
    """Draw one exchanged consonant, one changed prefix and one changed ending.

    Args:
        random: The random number generator.

    Returns:
        The three habits of one simulated scribe.
    """
    consonant = random.choice(CONSONANTS)
    prefix = random.choice(PREFIXES)
    ending = random.choice(ENDINGS)
    substitutions = [
        (f"(?<=..){ending}$", mutate_affix(ending, random)),
        (f"^{prefix}(?=..)", mutate_affix(prefix, random)),
        (f"{consonant}(?!')", random.choice([other for other in CONSONANTS if other[0] != consonant[0]])),
    ]
    return [Habit(*substitution, random.uniform(MIN_HABIT_PROBABILITY, 1)) for substitution in substitutions]


def apply_habits(rows: Sequence[Row], habits: list[Habit], random: Random) -> list[Row]:
    """Respell the Arabic words of `rows` as a scribe with `habits` would.

    Args:
        rows: Aligned rows.
        habits: A result of `draw_habits`.
        random: The random number generator.

    Returns:
        New rows with the same readings.
    """

    def respell(word: re.Match[str]) -> str:
        spelling = normalize_hebrew_word(word.group())
        for pattern, replacement, probability in habits:
            if random.random() < probability:
                spelling = re.sub(pattern, replacement, spelling)
        return word.group() if spelling == normalize_hebrew_word(word.group()) else apply_final_forms(spelling)

    respelt_rows = []
    for row in rows:
        tokens = zip(row["words"], row["hebrew"], strict=True)
        words = [token if is_hebrew else HEBREW_WORD.sub(respell, token) for token, is_hebrew in tokens]
        respelt_rows.append(row | {"words": words})
    return respelt_rows


def take_pairs(rows: Sequence[Row], pair_count: int) -> Iterator[Row]:
    """Yield the start of `rows`, up to `pair_count` tokens with a reading.

    Args:
        rows: Aligned rows.
        pair_count: The maximum number of tokens with a reading.

    Yields:
        The rows, of which the last may be truncated.
    """
    for row in rows:
        totals = [total for total in accumulate(map(bool, row["arabic"])) if total <= pair_count]
        yield slice_row(row, slice(len(totals)))
        pair_count -= totals[-1]
        if pair_count <= 0:
            return


def load_text(split: str) -> tuple[list[Row], list[Row]]:
    """Return the rows to learn from and to score: Amanat files 1-2 and 3-11, or the halves of files 1-2.

    Args:
        split: "test" scores files 3-11; any other value uses only files 1-2.

    Returns:
        The training rows and the test rows.
    """
    rows = list(load("amanat/finetuning", "train"))
    if split == "test":
        return rows, list(load("amanat/finetuning", "test"))
    rows = [part for row in rows for part in split_row(row)]
    return rows[: len(rows) // 2], rows[len(rows) // 2 :]


def run_finetuning(records: Sequence[Any], model: str | None) -> tuple[Runner, float]:
    """Return the fine-tuned model, and the processor time that fine-tuning took in seconds.

    Args:
        records: The training data.
        model: The starting model, or None for the default.

    Returns:
        The runner, and the CPU seconds.
    """
    with tempfile.TemporaryDirectory() as output_directory:
        start = time.process_time()
        finetune(records, output_directory, model=model)
        seconds = time.process_time() - start
        return Runner(Path(output_directory)), seconds


def report_amanat(sizes: list[int], split: str, model: str | None) -> None:
    """Print the LER after fine-tuning on each number of pairs in `sizes`.

    Args:
        sizes: The numbers of word pairs to train on.
        split: The argument of `load_text`.
        model: The starting model, or None for the default.
    """
    training_rows, test_rows = load_text(split)
    for size in [0, *sizes]:
        runner, seconds = load_runner(model, TRANSLITERATION), 0.0
        if size:
            runner, seconds = run_finetuning(list(take_pairs(training_rows, size)), model)
        error_rate = score_rows(runner, test_rows, BENCHMARKS["amanat"])["ler"].value
        print(f"{size:>6} pairs: Amanat LER {error_rate:.3f}, {seconds:.0f} s", flush=True)


def report_scribes(seeds: range, split: str, model: str | None) -> None:
    """Print the share of each scribe's additional word errors that fine-tuning removes from unseen text.

    Args:
        seeds: One random seed for each simulated scribe.
        split: The argument of `load_text`.
        model: The starting model, or None for the default.
    """

    def compute_word_errors(runner: Runner, rows: list[Row]) -> float:
        return score_rows(runner, rows, BENCHMARKS["kuzari-detection"])["word_errors"].value

    training_rows, test_rows = load_text(split)
    training_rows = list(take_pairs(training_rows, SCRIBE_PAIR_COUNT))
    test_rows = list(take_pairs(test_rows, SCRIBE_TEST_PAIR_COUNT))
    starting_model = load_runner(model, TRANSLITERATION)
    without_habits = compute_word_errors(starting_model, test_rows)
    print(f"Word errors without habits: {without_habits:.2f}%")
    for seed in seeds:
        random = Random(seed)
        habits = draw_habits(random)
        # Running text, so that the aligner also has to cope with the habits.
        rows = apply_habits(training_rows, habits, random)
        record = {
            "judeo_arabic": " ".join(token for row in rows for token in row["words"]),
            "arabic": " ".join(reading for row in rows for reading in row["arabic"]),
        }
        runner, seconds = run_finetuning([record], model)
        rows = apply_habits(test_rows, habits, random)
        before = compute_word_errors(starting_model, rows)
        after = compute_word_errors(runner, rows)
        print(
            f"Scribe {seed}: {before:.2f}% before, {after:.2f}% after, "
            f"{(before - after) / (before - without_habits):.0%} of the added errors removed, {seconds:.0f} s;",
            ", ".join(f"{habit.pattern} > {habit.replacement} at {habit.probability:.2f}" for habit in habits),
            flush=True,
        )


def main() -> None:
    """Run the benchmark that the command line selects, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="*", default=[500, 2000], help="numbers of Amanat pairs")
    parser.add_argument("--scribes", type=int, default=4, help="the number of simulated scribes")
    parser.add_argument("--seed", type=int, default=0, help="the first scribe's seed")
    parser.add_argument("--split", choices=["test", "validation"], default="test")
    parser.add_argument("--model", help="the starting model (default: the package's transliterator)")
    arguments = parser.parse_args()
    if arguments.sizes:
        report_amanat(arguments.sizes, arguments.split, arguments.model)
    if arguments.scribes:
        report_scribes(range(arguments.seed, arguments.seed + arguments.scribes), arguments.split, arguments.model)


if __name__ == "__main__":
    main()
