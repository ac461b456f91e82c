"""Leave Hebrew passages of a page, such as its menus and credits, unconverted.

The model reads some modern Hebrew words as Arabic. A `lang` attribute alone cannot identify such a passage, because
many transcriptions of Judeo-Arabic are also declared as Hebrew, so the declaration and the model's output must agree.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Set
from typing import NamedTuple

from ..bible.notes import NOTE
from ..modeling.text_hebrew import HEBREW_WORD, normalize_hebrew_word
from ..modeling.text_letters import DOT
from .elements import Element
from .scripts import is_hebrew_or_aramaic, is_judeo_arabic
from .spans import SpanResult, apply_replacements

HEBREW_PASSAGES = "passages identified as Hebrew"

# Arabic words that introduce or gloss a quotation and are not Hebrew words, in normalized spelling.
_ARABIC_FUNCTION_WORD = re.compile(
    "[ופל]?(?:[כב]?קולה[מא]?|קאל(?:וא?|ת)?|יקול|יעני|אעני|יריד|מענאה?|תפסיר|אלדי|אלתי|הדא|הדה|דלכ|כדלכ|כמא|כאנ[תה]"
    "|אנ|אנה|אנמא|פיהא?|איצא|אללה|תעאלי|עליה.{0,2}סלאמ)"
)
_ARABIC_ARTICLE = re.compile("[ופבכ]?אל...")
# A place name such as Alexandria also begins like the article, so one match in a long passage proves nothing.
_MAX_WORDS_PER_ARTICLE = 10
# A restoration inside a word, or a bracket for a torn edge, shows that a passage is transcribed from a manuscript.
_LACUNA = re.compile(r"[א-ת][\[\]][א-ת]|\A\s*\]|\[\s*\Z|\[[\s.…]{0,40}\]")
_DETACHED_ARTICLE_AT_END = re.compile(r"(?<![א-ת])(?:[ופ]?[בכ]?אל|[ופ]?לל)\W{0,8}\Z")
_LAM_AT_END = re.compile(r"[לل]\W{0,8}\Z")
_ENDING_LENGTH = 16
_TOKEN = re.compile(r"\S+")
# The share of converted words from which a run of paragraphs is a transcription.
_MIN_TRANSCRIPTION_SHARE = 1 / 3


def _get_declared_language(element: Element) -> str | None:
    return element.attributes.get("xml:lang", element.attributes.get("lang"))


def _find_candidate_passages(root: Element) -> dict[Element, Element]:
    """Map each element whose text may be Hebrew to the block that it is in."""
    languages: dict[Element | None, str] = {None: ""}
    passages: dict[Element | None, Element] = {None: root}
    for element in root.iter_elements():
        language = _get_declared_language(element)
        languages[element] = languages[element.parent] if language is None else language
        starts_passage = element.is_block or languages[element] != languages[element.parent]
        passages[element] = element if starts_passage else passages[element.parent]

    # A document that declares its Judeo-Arabic thereby says that the rest is something else.
    declares_judeo_arabic = any(map(is_judeo_arabic, set(languages.values())))
    return {
        element: passages[element]
        for element, language in languages.items()
        if element and (is_hebrew_or_aramaic(language) or (declares_judeo_arabic and not is_judeo_arabic(language)))
    }


def _join_passage(results: list[SpanResult], use_result: bool) -> str:
    parts = []
    previous_end = -1
    for span, text in results:
        # Markup of unknown kind lies between spans that do not touch. Inline tags are rarely inside a Hebrew word.
        if span.start != previous_end:
            parts.append(" ")
        parts.append(text if use_result else span.text)
        previous_end = span.end
    return "".join(parts)


class _Passage(NamedTuple):
    element: Element
    word_count: int
    converted_words: list[str]
    is_hebrew: bool


def _classify_passage(element: Element, results: list[SpanResult]) -> _Passage:
    source_text = _join_passage(results, use_result=False)
    source_words = Counter(HEBREW_WORD.findall(source_text))
    kept_words = Counter(HEBREW_WORD.findall(_join_passage(results, use_result=True)))
    converted_words = list((source_words - kept_words).elements())
    spellings = [normalize_hebrew_word(word).replace(DOT, "") for word in converted_words]
    article_count = sum(1 for spelling in spellings if _ARABIC_ARTICLE.match(spelling))
    is_hebrew = not converted_words or not (
        len(converted_words) > kept_words.total()
        or any(map(_ARABIC_FUNCTION_WORD.fullmatch, spellings))
        or article_count * _MAX_WORDS_PER_ARTICLE >= source_words.total()
        or _LACUNA.search(source_text)
    )
    return _Passage(element, source_words.total(), converted_words, is_hebrew)


def _select_hebrew_passages(siblings: list[_Passage]) -> list[_Passage]:
    """A mostly Hebrew line inside a transcription is a quotation, and the Arabic words around it are real."""
    arabic_indices = [index for index, passage in enumerate(siblings) if not passage.is_hebrew]
    converted_count = sum(len(passage.converted_words) for passage in siblings)
    word_count = sum(passage.word_count for passage in siblings)
    if arabic_indices and converted_count >= _MIN_TRANSCRIPTION_SHARE * word_count:
        siblings = siblings[: arabic_indices[0]] + siblings[arabic_indices[-1] + 1 :]
    return [passage for passage in siblings if passage.is_hebrew and passage.converted_words]


def _restore_text(source: str, result: str) -> str:
    """Return `source`, with the notes on Bible quotations that `result` has, each after the same word."""
    insertions = []
    token_ends = [0, *(token.end() for token in _TOKEN.finditer(source))]
    token_count = 0
    offset = 0
    is_aligned = True
    for text, note in zip(NOTE.split(result), NOTE.findall(result), strict=False):
        token_count += len(text.split())
        is_aligned = is_aligned and source.startswith(text, offset)
        offset = offset + len(text) if is_aligned else max(offset, token_ends[min(token_count, len(token_ends) - 1)])
        insertions.append((offset, offset, note))
    return apply_replacements(source, insertions)


def _has_lost_article(source: str, result: str) -> bool:
    """Return whether `source` ends in a detached article for which `result` has no word."""
    return (
        _DETACHED_ARTICLE_AT_END.search(source.rstrip()[-_ENDING_LENGTH:]) is not None
        and _LAM_AT_END.search(result.rstrip()[-_ENDING_LENGTH:]) is None
        and len(result.split()) < len(source.split())
    )


def restore_elements(results: list[SpanResult], elements: Set[Element]) -> list[SpanResult]:
    """Undo the conversion of some elements' text. Notes on Bible quotations are kept.

    Args:
        results: Every writable span with its converted text, in reading order.
        elements: The elements whose direct text is restored.

    Returns:
        The same spans, each with its final text.
    """
    restored = []
    has_moved_article = False
    for span, text in results:
        # An article that was joined across a line break is now in the next span, and restoring that would lose it.
        is_restored = span.node in elements and not has_moved_article
        restored.append((span, _restore_text(span.text, text) if is_restored else text))
        if span.text.strip():
            has_moved_article = _has_lost_article(span.text, restored[-1][1])
    return restored


def restore_hebrew_passages(root: Element, results: list[SpanResult]) -> tuple[list[SpanResult], list[str]]:
    """Undo the conversion of the passages that both the markup and the model identify as Hebrew.

    The model identifies a passage as Hebrew if it kept at least half of the words in Hebrew script, and the others
    include no distinctively Arabic word. A passage with a lacuna, or inside a transcription, is never restored.

    Args:
        root: The tree's root.
        results: Every writable span with its converted text, in reading order.

    Returns:
        The same spans, each with its final text, and the words whose conversion was undone.
    """
    passages = _find_candidate_passages(root)
    results_by_passage: dict[Element, list[SpanResult]] = defaultdict(list)
    for span, text in results:
        if span.node in passages:
            results_by_passage[passages[span.node]].append((span, text))

    sibling_groups: dict[Hashable, list[_Passage]] = defaultdict(list)
    for element, passage_results in results_by_passage.items():
        key = (element.parent, element.name, element.attributes.get("class"), _get_declared_language(element))
        sibling_groups[key].append(_classify_passage(element, passage_results))

    hebrew_passages = [passage for group in sibling_groups.values() for passage in _select_hebrew_passages(group)]
    blocks = {passage.element for passage in hebrew_passages}
    elements = {element for element, block in passages.items() if block in blocks}
    restored_words = [word for passage in hebrew_passages for word in passage.converted_words]
    return restore_elements(results, elements) if elements else results, restored_words
