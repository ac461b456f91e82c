"""Turn a model's results into the JSON that the editor shows."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import accumulate, filterfalse, zip_longest
from operator import add
from typing import NamedTuple

from ..bible.books import BOOKS
from ..bible.citations import QuotationFinder
from ..bible.index import load_index
from ..bible.notes import format_reference
from ..documents import Document, SkippedWords
from ..modeling.decoding_glossary import Glossary, get_glossary_key, get_lookup_spans
from ..modeling.decoding_results import WindowResult, Word
from ..modeling.task_options import TaskOptions
from ..modeling.text_arabic import ARABIC_WORD
from ..modeling.text_corrections import compute_document_id
from ..modeling.text_hebrew import HEBREW_WORD
from ..modeling.text_letters import ARABIC_LETTERS
from ..modeling.text_windows import SPAN_SEPARATOR, Window
from ..modeling.utils_formats import DIACRITIZATION, TRANSLITERATION
from .format_1 import OffsetMigration

_MAX_ALTERNATIVES = 5
_LINE_BREAK = re.compile(r"\r\n|[\r\n]")
# Such a word is looked up whole, under its letters without final forms, which the editor derives by itself.
_PLAIN_WORD = re.compile(f"[א-ת]+|[{ARABIC_LETTERS}]+")
_WORD_PATTERNS = {TRANSLITERATION: HEBREW_WORD, DIACRITIZATION: ARABIC_WORD}
_SCRIPT_RUNS = {TRANSLITERATION: re.compile("[\u0590-\u05ff]+"), DIACRITIZATION: re.compile("[\u0600-\u06ff]+")}


class ReviewSource(NamedTuple):
    """The texts of one file, without markup.

    Attributes:
        texts: The texts, which the model reads independently.
        labels: For each text, "" or the name of a part outside the body, such as "header".
    """

    texts: list[str]
    labels: list[str]

    @property
    def text(self) -> str:
        """The texts joined by line breaks, which corrections are stored under."""
        return "\n".join(self.texts)


def read_review_source(documents: Iterable[Document]) -> ReviewSource:
    """Collect the texts of `documents`, the result of `read_documents`, with their labels.

    Args:
        documents: The documents that a reader returned.

    Returns:
        The texts, and a label for each.
    """
    texts, labels = [], []
    for document in documents:
        for text, label in zip_longest(document.texts, document.labels, fillvalue=""):
            texts.append(text.replace(SPAN_SEPARATOR, ""))
            labels.append(label)
    if texts:
        texts[0] = texts[0].removeprefix("\ufeff")
    return ReviewSource(texts, labels)


def describe_skipped_words(documents: Iterable[Document], task: str) -> str | None:
    """Return a line that counts the words for `task` that the readers of `documents` left out, or None.

    Args:
        documents: The documents that a reader returned.
        task: The name of the task.

    Returns:
        The warning, or None if no word was left out.
    """
    skipped = SkippedWords(_WORD_PATTERNS[task])
    deque(skipped.count_documents(documents), maxlen=0)
    return skipped.format_message()


def detect_task(texts: Sequence[str]) -> str:
    """Return the task for the script that most words of `texts` are in. A tie gives transliteration.

    Args:
        texts: The source texts.

    Returns:
        The name of the task.
    """
    return max(_SCRIPT_RUNS, key=lambda task: sum(len(_SCRIPT_RUNS[task].findall(text)) for text in texts))


def has_task_words(texts: Sequence[str], task: str) -> bool:
    """Return whether any of `texts` has a word in the script that `task` reads.

    Args:
        texts: The source texts.
        task: The name of the task.

    Returns:
        True if the task has something to convert.
    """
    return any(map(_WORD_PATTERNS[task].search, texts))


def _merge_article(article: Word, noun: Word, source: str) -> Word:
    """Make one word of a detached article and its noun, as a glossary and corrections treat them."""
    gap = source[len(article["source"]) : len(source) - len(noun["source"])]
    scores = {}
    for article_choice in (article, *article["alternatives"]):
        for noun_choice in (noun, *noun["alternatives"]):
            # One word cannot be half in Hebrew script because its two halves were ranked separately.
            if (article_choice["text"] == article["source"]) == (noun_choice["text"] == noun["source"]) or (
                article_choice is article and noun_choice is noun
            ):
                text = article_choice["text"] + gap + noun_choice["text"]
                scores[text] = min(article_choice["score"], noun_choice["score"])
    text = article["text"] + gap + noun["text"]
    score = scores.pop(text)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_ALTERNATIVES]
    merged = article.copy()
    merged["source"] = source
    merged["text"] = text
    merged["score"] = score
    merged["alternatives"] = [{"text": other, "score": scores[other]} for other in ranked]
    return merged


def _group_words(words: list[Word], sources: Sequence[str]) -> list[Word]:
    """Return one word for each of `sources`. In `words`, a detached article is separate from its noun."""
    if len(words) == len(sources):
        return words
    grouped = []
    remaining = iter(words)
    for source in sources:
        word = next(remaining)
        grouped.append(word if word["source"] == source else _merge_article(word, next(remaining), source))
    return grouped


def _extract_output_gaps(result: WindowResult, words: Sequence[Word]) -> list[str]:
    """Return the parts of `result.text` around `words`, the result of `_group_words`."""
    offsets_by_start = dict(zip((word["start"] for word in result.words), result.word_offsets, strict=True))
    gaps = []
    gap_start = 0
    for word in words:
        offset = offsets_by_start[word["start"]]
        gaps.append(result.text[gap_start:offset])
        gap_start = offset + len(word["text"])
    return [*gaps, result.text[gap_start:]]


def _list_glossary_rows(glossary: Glossary | None) -> list[tuple[str, str, str | None]]:
    rows = []
    for source, reading in glossary.rows if glossary else ():
        words = HEBREW_WORD.findall(source) or ARABIC_WORD.findall(source)
        rows.append((source, reading, get_glossary_key(words[0]) if len(words) == 1 else None))
    return rows


class ReviewDataBuilder:
    """Accumulates the results for one file, in columns, which are quick to serialise.

    Args:
        title: The file's name.
        source: Its texts.
        task: The task that produces the results.
        options: That task's options, with `return_words` set.
    """

    def __init__(self, title: str, source: ReviewSource, task: str, options: TaskOptions) -> None:
        self._title = title
        self._source = source
        self._task = task
        self._options = options
        self._text_index = 0
        self._sources: list[str] = []
        self._texts: list[str] = []
        self._scores: list[float] = []
        self._alternatives: dict[int, list[tuple[str, float]]] = {}
        self._phrase_indices: list[int] = []
        # `_gaps[index]` precedes the word at `index`.
        self._gaps = [""]
        self._output_gaps = [""]
        entries = options.glossary.entries if options.glossary else {}
        self._phrases = {keys for keys in entries if len(keys) > 1}

    def add_result(self, text_index: int, result: WindowResult) -> None:
        """Append the next item of `Runner.stream`: a window's `result`, and the index of its text.

        Args:
            text_index: The index of the text that the window belongs to.
            result: The window's result, with its words.
        """
        window = result.window
        sources = window.words[window.start : window.stop]
        words = _group_words(result.words, sources)
        texts = [word["text"] for word in words]
        gaps = [window.lead, *window.gaps[window.start : window.stop]]
        # Only the options of an edition change what is between the words.
        has_same_gaps = result.text == window.lead + "".join(map(add, texts, gaps[1:]))
        output_gaps = gaps if has_same_gaps else _extract_output_gaps(result, words)

        separator = "\n" * (text_index - self._text_index)
        self._text_index = text_index
        for column, (lead, *following_gaps) in ((self._gaps, gaps), (self._output_gaps, output_gaps)):
            column[-1] += separator + lead
            column += following_gaps

        for index, word in enumerate(words, start=len(self._sources)):
            if word["alternatives"]:
                self._alternatives[index] = [(other["text"], other["score"]) for other in word["alternatives"]]
        if self._phrases:
            self._find_phrases(window)
        self._scores += [word["score"] for word in words]
        self._sources += sources
        self._texts += texts

    def _find_phrases(self, window: Window) -> None:
        """Record the words within a phrase of the glossary, to which an entry for one word does not apply."""
        keys = list(map(get_glossary_key, window.words))
        covered: set[int] = set()
        for length in {len(phrase) for phrase in self._phrases}:
            for start in range(len(keys)):
                if tuple(keys[start : start + length]) in self._phrases:
                    covered.update(range(start, start + length))
        offset = len(self._sources) - window.start
        self._phrase_indices += [offset + index for index in range(window.start, window.stop) if index in covered]

    def _list_labels(self) -> list[tuple[int, str]]:
        labels = []
        line_index = 0
        for text, label in zip(self._source.texts, self._source.labels, strict=True):
            if label and text.strip():
                labels.append((line_index, label))
            line_index += len(_LINE_BREAK.findall(text + "\n"))
        return labels

    def _list_citations(self, text: str) -> list[tuple[int, int, str, str]]:
        """Return the indices of each Bible quotation's first and last words, and its English and Arabic references."""
        word_ends = list(accumulate(map(len, map(add, self._gaps, self._sources))))
        index = load_index()
        citations = []
        for quotation in QuotationFinder(index, text).find_quotations():
            verse = index.get_verse(quotation.verse_id)
            english = f"{BOOKS[verse.book_index].title} {verse.chapter}:{verse.number}"
            first_index = bisect_right(word_ends, quotation.start)
            last_index = min(bisect_left(word_ends, quotation.end), len(word_ends) - 1)
            citations.append((first_index, last_index, english, format_reference(verse, verse)))
        return citations

    def build(self, find_citations: bool, migration: OffsetMigration | None = None) -> dict[str, object]:
        """Finish the data.

        Args:
            find_citations: Whether to search the text for Bible quotations, which adds about 5% to the run time.
            migration: How the offsets of format-1 corrections map to this text, if they differ.

        Returns:
            The JSON value that `ReviewDocument` in `document.js` reads.
        """
        text = self._source.text
        gap_pairs = enumerate(zip(self._gaps, self._output_gaps, strict=True))
        return {
            "id": compute_document_id(self._task, text),
            "format_1": migration._asdict() if migration else None,
            "title": self._title,
            "task": self._task,
            "vowels": getattr(self._options, "vowels", False),
            "join_articles": getattr(self._options, "join_articles", False),
            "glossary": _list_glossary_rows(self._options.glossary),
            "labels": self._list_labels(),
            "citations": self._list_citations(text) if find_citations and self._task == TRANSLITERATION else [],
            "sources": self._sources,
            "texts": self._texts,
            "scores": self._scores,
            "alternatives": self._alternatives,
            "gaps": self._gaps,
            "output_gaps": {index: output_gap for index, (gap, output_gap) in gap_pairs if gap != output_gap},
            "phrase_indices": self._phrase_indices,
            "lookups": [
                (word, [(get_glossary_key(word[start:end]), start, end) for start, end in get_lookup_spans(word)])
                for word in filterfalse(_PLAIN_WORD.fullmatch, dict.fromkeys(self._sources))
            ],
        }
