"""Apply the editor's corrections, through the routine that applies a glossary."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from .decoding_glossary import (
    Glossary,
    GlossaryDecoder,
    UserReadingDecoder,
    apply_reading,
    get_glossary_key,
    remove_added_dagger_alifs,
)
from .decoding_results import WordDecoder, enumerate_windows
from .text_arabic import normalize_arabic_word
from .text_articles import split_article
from .text_corrections import Corrections, Decision, remove_layout
from .text_hebrew import HEBREW_WORD
from .text_letters import strip_marks
from .text_windows import SPAN_SEPARATOR, Window

logger = logging.getLogger(__name__)


class WindowCorrections(NamedTuple):
    """The corrections of one window.

    Attributes:
        glossary: The caller's glossary, updated by the decisions for all occurrences.
        decisions: By index into the window's words, the decisions for that occurrence alone, oldest first.
    """

    glossary: Glossary
    decisions: dict[int, list[Decision]]


def _replay_decisions(decisions: Sequence[Decision], version: int) -> tuple[dict[str, str], dict[int, list[Decision]]]:
    """Return the glossary entries, and by word index the single decisions, that are in force at the end."""
    entries: dict[str, tuple[str, str]] = {}
    single_decisions: dict[int, list[Decision]] = {}
    for decision in decisions:
        if not decision.everywhere:
            if decision.word_index is not None:
                single_decisions.setdefault(decision.word_index, []).append(decision)
            continue
        source = remove_layout(decision.source, decision.source)
        key = get_glossary_key(source)
        entries[key] = (source, decision.reading or strip_marks(source))
        if version == 1:
            # In format 1, this replaced the earlier decisions for all single occurrences.
            for earlier in single_decisions.values():
                earlier[:] = [other for other in earlier if get_glossary_key(other.source) != key]
        elif decision.word_index is not None:
            single_decisions.pop(decision.word_index, None)
    return dict(entries.values()), single_decisions


def attach_corrections(
    windows: Iterable[tuple[int, Window]], task: str, corrections: Corrections, glossary: Glossary | None
) -> Iterator[tuple[int, Window]]:
    """Locate corrections in a document, which is read whole, and log a warning for those whose word is gone.

    Args:
        windows: All windows of the document, each with the index of its text.
        task: The task that is running.
        corrections: The corrections to apply.
        glossary: The caller's glossary.

    Yields:
        The same windows, with their `corrections` set.
    """
    windows_by_text = [[window for _, window in group] for _, group in groupby(windows, itemgetter(0))]
    decisions = corrections.locate(task, windows_by_text)
    unmatched_count = sum(decision.word_index is None and not decision.everywhere for decision in decisions)
    if unmatched_count:
        message = "%d of %d corrections were not applied: their words or contexts are no longer in the text"
        logger.warning(message, unmatched_count, len(decisions))
    entries, single_decisions = _replay_decisions(decisions, corrections.version)
    updated_glossary = (glossary or Glossary([])).with_entries(entries)

    word_count = 0
    for text_index, text_windows in enumerate(windows_by_text):
        for window in text_windows:
            offset = word_count - window.start
            window_decisions = {
                index: single_decisions[offset + index]
                for index in range(window.start, window.stop)
                if single_decisions.get(offset + index)
            }
            yield text_index, window._replace(corrections=WindowCorrections(updated_glossary, window_decisions))
            word_count += window.stop - window.start


def _replace_word(word: str, current_text: str, reading: str | None) -> str:
    if reading is None:
        return word
    if reading == remove_layout(current_text, word).replace(SPAN_SEPARATOR, ""):
        return current_text
    if HEBREW_WORD.match(word):
        return apply_reading(word, reading) or current_text
    requested = normalize_arabic_word(remove_added_dagger_alifs(word, reading))
    if len(requested.letters) != len(normalize_arabic_word(word).letters):
        raise ValueError(f"corrections give {word} the reading {reading}, which has other letters")
    text = apply_reading(word, reading)
    if text and normalize_arabic_word(remove_added_dagger_alifs(word, text)).marks == requested.marks:
        return text
    # Unlike a glossary entry, a decision for this very word may replace the marks that the source has.
    return apply_reading(strip_marks(word), reading) or current_text


def _apply_decisions(word: str, model_text: str, decisions: Sequence[Decision]) -> str:
    text = model_text
    for decision in decisions:
        if decision.part_index is None:
            text = _replace_word(word, model_text, decision.reading)
        elif len(parts := split_article(text)) > 1:
            source = split_article(word)[decision.part_index]
            parts[decision.part_index] = _replace_word(source, parts[decision.part_index], decision.reading)
            text = "".join(parts)
    return text


class CorrectionsDecoder(UserReadingDecoder):
    """A `WordDecoder` whose texts are overridden by corrections.

    Args:
        decoder: The decoder to wrap.
        windows: The batch, from `attach_corrections`.
    """

    def __init__(self, decoder: WordDecoder, windows: Sequence[Window]) -> None:
        replacements = {}
        for first_index, window in enumerate_windows(windows):
            if not isinstance(window.corrections, WindowCorrections):
                raise ValueError("corrections apply to whole documents: call `stream` or `process_texts`")
            glossary = window.corrections.glossary
            for index, decisions in window.corrections.decisions.items():
                model_text = decoder.get_text(first_index + index)
                replacements[first_index + index] = _apply_decisions(window.words[index], model_text, decisions)
        super().__init__(GlossaryDecoder(decoder, windows, glossary))
        self.replacements.update(replacements)
