"""Vocalise a transliteration while it streams."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, islice, tee
from operator import itemgetter
from typing import Any, Protocol

from .decoding_results import WindowResult
from .task_options import TransliterationOptions
from .text_letters import MARKS

# A character with its marks. The diacritizer only inserts marks, so its input and output have equally many.
_CLUSTER = re.compile(f"[^{MARKS}][{MARKS}]*|[{MARKS}]+")


class DiacritizerStream(Protocol):
    """Runs a diacritizer on texts that come in chunks, and yields each window's result with its text's index."""

    def __call__(self, texts: Iterable[Iterable[str]], /, **options: Any) -> Iterator[tuple[int, WindowResult]]: ...


def _apply_vowels(result: WindowResult, vocalised_clusters: Iterator[str]) -> WindowResult:
    """Replace the clusters of `result` by the next `vocalised_clusters`, except in notes and transcribed Hebrew."""
    old_clusters = _CLUSTER.findall(result.text)
    clusters = list(islice(vocalised_clusters, len(old_clusters)))
    if not (result.words or result.inserted_spans or result.transcribed_spans):
        return result._replace(text="".join(clusters))
    old_offsets = [0, *accumulate(map(len, old_clusters))]

    def get_slice(start: int, end: int) -> slice:
        return slice(bisect_left(old_offsets, start), bisect_left(old_offsets, end))

    for start, end in (*result.inserted_spans, *result.transcribed_spans):
        clusters[get_slice(start, end)] = old_clusters[get_slice(start, end)]
    for word, offset in zip(result.words, result.word_offsets, strict=True):
        word["text"] = "".join(clusters[get_slice(offset, offset + len(word["text"]))])
    offsets = [0, *accumulate(map(len, clusters))]

    def move_spans(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        slices = (get_slice(start, end) for start, end in spans)
        return [(offsets[span.start], offsets[span.stop]) for span in slices]

    return result._replace(
        text="".join(clusters),
        inserted_spans=move_spans(result.inserted_spans),
        transcribed_spans=move_spans(result.transcribed_spans),
    )


def add_vowels(
    results: Iterable[tuple[int, WindowResult]], diacritize: DiacritizerStream, options: TransliterationOptions
) -> Iterator[tuple[int, WindowResult]]:
    """Vocalise the results of transliteration.

    Args:
        results: Each window's result, with the index of its text.
        diacritize: The diacritizer.
        options: The options of the transliteration, whose glossary also applies to the diacritizer.

    Yields:
        The same results, with marks added to their `text` and to that of their words.
    """
    results, diacritizer_input = tee(results)
    texts = ((result.text for _, result in group) for _, group in groupby(diacritizer_input, itemgetter(0)))
    vocalised_results = diacritize(texts, glossary=options.glossary, pausal=options.pausal)
    clusters = (cluster for _, result in vocalised_results for cluster in _CLUSTER.findall(result.text))
    for text_index, result in results:
        yield text_index, _apply_vowels(result, clusters)
