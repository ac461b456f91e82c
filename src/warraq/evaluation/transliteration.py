"""The transliterator's benchmarks on word-aligned corpora."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from ..alignment import extract_letters
from ..datasets_scripts.builder import Row, slice_row
from ..datasets_scripts.kuzari import build_masked_chunks
from ..datasets_scripts.preprocessing.augmentation import generate_spelling, strip_dots, swap_gimel_convention
from ..metrics.error_rates import (
    count_f1_terms,
    count_letter_errors,
    sum_letter_error_rates,
)
from ..modeling.decoding_languages import ARABIC, HEBREW
from ..modeling.decoding_results import Word
from ..modeling.text_hebrew import HEBREW_WORD
from ..modeling.text_letters import reduce_to_form
from ..modeling.utils_formats import TRANSLITERATION
from .confidence import LabelledWords, count_confidence_terms
from .corpus_benchmark import CorpusBenchmark
from .protocols import BlockCounts, Result, System

_TOKENS_PER_BLOCK = 500
_ARTICLE = re.compile("(?<![^ ])([ופ]?[בכ]?אל)(?=[א-ת']{3})(?!ד'י|תי|לה|את|אה|יה)")
_LETTER_WITH_SIGNS = re.compile("[א-ת][^א-ת]*")
_BRACKET_PAIRS = (("[", "]"), ("[", "]"), ("<", ">"), ("{", "}"), ("⟦", "⟧"), ("//", "//"), ("[", ""), ("", "]"))
_BRACKET_PROBABILITY = 1 / 3


def split_blocks(row: Row) -> Iterator[slice]:
    """Yield the token spans of `row` that the bootstrap resamples.

    Args:
        row: An aligned row.

    Yields:
        Consecutive slices of at most `_TOKENS_PER_BLOCK` tokens.
    """
    for start in range(0, len(row["words"]), _TOKENS_PER_BLOCK):
        yield slice(start, start + _TOKENS_PER_BLOCK)


def extract_predicted_readings(row: Row, result: Result) -> list[str]:
    """Extract the readings that are compared with a row's references.

    Args:
        row: Aligned tokens.
        result: The system's result for the row's tokens, joined by spaces.

    Returns:
        For each token, the predicted reading in the row's form, or "" where the row has no reference.
    """
    return [
        reduce_to_form(extract_letters(token), row["form"]) if reference else ""
        for token, reference in zip(result["text"].split(" "), row["arabic"], strict=True)
    ]


def group_words_by_token(text: str, result: Result) -> list[list[Word]]:
    """Group a result's words by the space-separated token in which each starts.

    Args:
        text: The system's input.
        result: Its result, with `words`.

    Returns:
        For each token, its words; none where it has no Hebrew letter.
    """
    groups: list[list[Word]] = [[] for _ in range(text.count(" ") + 1)]
    token_index = 0
    offset = 0
    for word in result["words"]:
        token_index += text.count(" ", offset, word["start"])
        offset = word["start"]
        groups[token_index].append(word)
    return groups


def insert_brackets(text: str) -> str:
    """Return `text` with editorial brackets after two random letters in a third of its words.

    Args:
        text: Judeo-Arabic text, which also seeds the random choices.

    Returns:
        The text with brackets.
    """
    random = Random(text)

    def insert_in_word(word: re.Match[str]) -> str:
        letters = _LETTER_WITH_SIGNS.findall(word.group())
        if len(letters) > 1 and random.random() < _BRACKET_PROBABILITY:
            first, last = sorted(random.sample(range(len(letters)), 2))
            opening, closing = random.choice(_BRACKET_PAIRS)
            letters[first] += opening
            letters[last] += closing
        return "".join(letters)

    return HEBREW_WORD.sub(insert_in_word, text)


def detach_articles(text: str) -> str:
    """Return `text` with a no-break space after each article, which leaves its space-separated tokens intact.

    Args:
        text: Judeo-Arabic text.

    Returns:
        The text with detached articles.
    """
    return _ARTICLE.sub("\\1\N{NO-BREAK SPACE}", text)


def shuffle_tokens(rows: Sequence[Row]) -> list[Row]:
    """Return one row with all tokens of `rows` in random order, which removes their context.

    Args:
        rows: The rows with their references.

    Returns:
        A list of one row.
    """
    tokens = [token for row in rows for token in zip(row["words"], row["arabic"], row["hebrew"], strict=True)]
    Random(0).shuffle(tokens)
    words, arabic, hebrew = zip(*tokens, strict=True)
    return [rows[0] | {"words": list(words), "arabic": list(arabic), "hebrew": list(hebrew)}]


def respell_as_documents(rows: Sequence[Row]) -> list[Row]:
    """Return `rows` in which each token that has a reference is generated from it, in a random documentary spelling.

    Args:
        rows: The rows with their references.

    Returns:
        New rows with the same references.
    """
    random = Random(0)
    respelt_rows = []
    for row in rows:
        spellings = iter(generate_spelling(" ".join(filter(None, row["arabic"])), random, documentary=True).split(" "))
        words = [
            next(spellings) if reading else word for word, reading in zip(row["words"], row["arabic"], strict=True)
        ]
        respelt_rows.append(row | {"words": words})
    return respelt_rows


def count_reading_errors(predictions: Sequence[str], references: Sequence[str]) -> BlockCounts:
    """Count the terms of `ler` and `word_errors` over the tokens that have a reference.

    Args:
        predictions: A reading for each token.
        references: The reference of each token, or "".

    Returns:
        The terms of both metrics. For `ler`, each word is followed by a space.
    """
    pairs = [pair for pair in zip(predictions, references, strict=True) if pair[1]]
    return {
        "ler": count_letter_errors([pair[0] + " " for pair in pairs], [pair[1] + " " for pair in pairs]),
        "word_errors": (sum(prediction != reference for prediction, reference in pairs), len(pairs)),
    }


def _get_chunk_readings(row: Row) -> list[str]:
    return [chunk["arabic"] for chunk in build_masked_chunks(row)]


def _count_readings(row: Row, result: Result) -> Iterator[BlockCounts]:
    predicted_row = row | {"arabic": extract_predicted_readings(row, result)}
    for block in split_blocks(row):
        prediction = slice_row(predicted_row, block)
        reference = slice_row(row, block)
        chunk_counts = sum_letter_error_rates(_get_chunk_readings(prediction), _get_chunk_readings(reference))
        yield count_reading_errors(prediction["arabic"], reference["arabic"]) | {"chunk_ler": chunk_counts}


def _count_hebrew_flags(row: Row, text: str, result: Result) -> Iterator[BlockCounts]:
    tokens = list(zip(group_words_by_token(text, result), row["hebrew"], strict=True))
    for block in split_blocks(row):
        predictions = [any(word["language"] == HEBREW for word in words) for words, _ in tokens[block] if words]
        references = [is_hebrew for words, is_hebrew in tokens[block] if words]
        yield {"f1": count_f1_terms(predictions, references)}


def _label_row_words(row: Row, text: str, result: Result, include_hebrew: bool) -> Iterator[LabelledWords]:
    predictions = extract_predicted_readings(row, result)
    tokens = list(zip(group_words_by_token(text, result), predictions, row["arabic"], row["hebrew"], strict=True))
    for block in split_blocks(row):
        labelled_words = []
        for words, prediction, reference, is_hebrew in tokens[block]:
            if reference:
                labelled_words.append((words[0], prediction != reference))
            elif include_hebrew and is_hebrew:
                labelled_words += [
                    (word, word["language"] == ARABIC and word["text"] != word["source"]) for word in words
                ]
        yield labelled_words


@dataclass(frozen=True)
class TransliterationBenchmark(CorpusBenchmark):
    """Scores the readings of aligned tokens, or the Hebrew flags of a corpus that has no readings.

    Attributes:
        keep_hebrew: Run with Hebrew detection.
        transform_text: Applied to each input text. It must keep the space-separated tokens.
        transform_rows: Applied to the rows first.
        scores_confidence: Report the metrics of the words' scores, instead of error rates.
    """

    task: ClassVar[str] = TRANSLITERATION

    keep_hebrew: bool = False
    transform_text: Callable[[str], str] | None = None
    transform_rows: Callable[[Sequence[Row]], list[Row]] | None = None
    scores_confidence: bool = False

    @property
    def requires_alternatives(self) -> bool:
        """Whether the system must return scores, or choose between Arabic and Hebrew."""
        return self.keep_hebrew or self.scores_confidence

    def _prepare_inputs(self, rows: Sequence[Row]) -> tuple[Sequence[Row], list[str]]:
        if self.transform_rows:
            rows = self.transform_rows(rows)
        texts = [" ".join(row["words"]) for row in rows]
        if self.transform_text:
            texts = [self.transform_text(text) for text in texts]
        return rows, texts

    def count_by_block(self, system: System, rows: Sequence[Row]) -> Iterator[BlockCounts]:
        """Run `system` on `rows`, and yield the counts of each block of tokens.

        Args:
            system: The model or baseline to score.
            rows: The rows with their references.

        Yields:
            For each block, the numerator and denominator of each metric.
        """
        if self.scores_confidence:
            yield from count_confidence_terms(self.label_words(system, rows))
            return
        rows, texts = self._prepare_inputs(rows)
        has_readings = any(any(row["arabic"]) for row in rows)
        results = system(texts, keep_hebrew=self.keep_hebrew, return_words=not has_readings)
        for row, text, result in zip(rows, texts, results, strict=True):
            yield from _count_readings(row, result) if has_readings else _count_hebrew_flags(row, text, result)

    def label_words(self, system: System, rows: Sequence[Row], include_hebrew: bool = False) -> list[LabelledWords]:
        """Run a system with Hebrew detection, and compare its words with their references.

        Args:
            system: A model.
            rows: Aligned tokens.
            include_hebrew: Also label the words that are flagged as Hebrew. They are wrong if they were converted.

        Returns:
            For each block of tokens, its labelled words, and whether each is wrong.
        """
        rows, texts = self._prepare_inputs(rows)
        examples = zip(rows, texts, system(texts, keep_hebrew=True, return_words=True), strict=True)
        return [block for example in examples for block in _label_row_words(*example, include_hebrew)]


TRANSLITERATION_BENCHMARKS = {
    "kuzari": TransliterationBenchmark("kuzari"),
    "kuzari-undotted": TransliterationBenchmark("kuzari", transform_text=strip_dots),
    "kuzari-gimel": TransliterationBenchmark("kuzari", transform_text=swap_gimel_convention),
    "kuzari-brackets": TransliterationBenchmark("kuzari", transform_text=insert_brackets),
    "kuzari-articles": TransliterationBenchmark("kuzari", transform_text=detach_articles),
    "kuzari-shuffled": TransliterationBenchmark("kuzari", transform_rows=shuffle_tokens),
    "kuzari-respelt": TransliterationBenchmark("kuzari", splits=("validation",), transform_rows=respell_as_documents),
    "kuzari-confidence": TransliterationBenchmark("kuzari", keep_hebrew=True, scores_confidence=True),
    "kuzari-detection": TransliterationBenchmark("kuzari", keep_hebrew=True),
    "amanat": TransliterationBenchmark("amanat", splits=("test",)),
    "amanat-shuffled": TransliterationBenchmark("amanat", splits=("test",), transform_rows=shuffle_tokens),
    "guide": TransliterationBenchmark("guide", splits=("validation",)),
    "hebrew": TransliterationBenchmark("flagged", keep_hebrew=True),
}
