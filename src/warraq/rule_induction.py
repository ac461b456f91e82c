"""Infer a scribe's spelling rules from aligned words, and recognize the pairs that they explain."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, product
from math import log

from rapidfuzz.distance import Levenshtein

from .datasets_scripts.preprocessing.alignment import MAX_DISTANCE
from .modeling.text_hebrew import normalize_hebrew_word, split_hebrew_words
from .modeling.text_spelling_rules import (
    AFTER_PARTICLES,
    MAX_RESTORED_LETTERS,
    PARTICLE_PATTERNS,
    WORD_END,
    WORD_START,
    ScribalRule,
    find_derivations,
    get_standard_transcript,
    get_written_transcript,
    undot_transcript,
)

_MAX_CONTEXT_LETTERS = 2
# More distinct words take longer, and only add rules that are rarely applied.
_MAX_PAIRS = 4000
_MAX_RULES = 40
_MIN_PAIR_SHARE = 0.3
# The null hypothesis: variants, misprints and OCR errors make one given change at this share of the positions.
_NOISE_PROBABILITY = 0.003
# A rule must gain this much log-likelihood over the null hypothesis, after the costs of its context.
_MIN_GAIN = 9.0
_LETTER_COST = 2.5
_ANCHOR_COST = 1.5
_MIN_PROBABILITY = 0.03
_PARTICLES = re.compile("|".join(PARTICLE_PATTERNS))
# One word's irregular spelling supports no rule, and is accepted when it occurs this often.
_MIN_RECURRENCE_COUNT = 3
# For undotted transcripts. Every scribe adds and drops vowel letters; many also ta, lam, and exchange the emphatics.
_VOWEL_LETTER_TABLE = str.maketrans("", "", "اوي")
_COMMON_VARIATION_TABLE = str.maketrans("دطس", "صصص", "اويهتل")

Context = tuple[str, str]


def _compute_distance(standard: str, written: str) -> float:
    return Levenshtein.normalized_distance(undot_transcript(standard), undot_transcript(written))


def find_changes(standard: str, written: str) -> Iterator[tuple[int, str, str]]:
    """List the differences between two transcripts, other than in dots.

    Args:
        standard: The standard transcript.
        written: The written transcript.

    Yields:
        The offset in `standard`, the letters there, and the written letters that replace them.
    """
    opcodes = Levenshtein.opcodes(undot_transcript(standard), undot_transcript(written))
    for is_equal, group in groupby(opcodes, key=lambda opcode: opcode.tag == "equal"):
        if is_equal:
            continue
        edits = list(group)
        start = edits[0].src_start
        old = standard[start : edits[-1].src_end]
        new = written[edits[0].dest_start : edits[-1].dest_end]
        if len(old) == len(new):
            yield from zip(range(start, start + len(old)), old, new, strict=True)
        else:
            yield start, old, new


def _list_contexts(before: str, after: str) -> Iterator[Context]:
    """Yield every context that matches between the letters `before` and `after`."""
    lefts = []
    for size in range(min(len(before), _MAX_CONTEXT_LETTERS) + 1):
        head = before[: len(before) - size]
        letters = before[len(head) :]
        lefts.append(letters)
        if not head:
            lefts.append(WORD_START + letters)
        if _PARTICLES.fullmatch(head):
            lefts.append(AFTER_PARTICLES + letters)
    rights = [after[:size] for size in range(min(len(after), _MAX_CONTEXT_LETTERS) + 1)]
    if len(after) <= _MAX_CONTEXT_LETTERS:
        rights.append(after + WORD_END)
    return product(lefts, rights)


def _compute_context_cost(context: Context) -> float:
    return sum(_LETTER_COST if character.isalpha() else _ANCHOR_COST for character in "".join(context))


def _compute_gain(application_count: int, match_count: int, context: Context) -> float:
    """Return a rule's log-likelihood ratio against noise, less the cost of its context."""
    probability = application_count / (match_count + 1)
    if probability < _MIN_PROBABILITY:
        return 0.0
    return (
        application_count * log(probability / _NOISE_PROBABILITY)
        + (match_count - application_count) * log((1 - probability) / (1 - _NOISE_PROBABILITY))
        - _compute_context_cost(context)
    )


def _select_rules(
    standard: str, written: str, applications: dict[Context, set[int]], corpus: str
) -> Iterator[tuple[float, ScribalRule]]:
    """Greedily cover the applications of one change with contexts. Offsets are into `corpus`."""
    covered: set[int] = set()
    while True:
        best_gain = _MIN_GAIN
        best = None
        for context, offsets in applications.items():
            count = len(offsets - covered)
            # A rule that always applies has the highest gain, and counting its matches is the expensive step.
            if _compute_gain(count, count, context) <= best_gain:
                continue
            rule = ScribalRule(standard, written, *context)
            matches = (offsets | {match.start() for match in rule.pattern.finditer(corpus)}) - covered
            gain = _compute_gain(count, len(matches), context)
            if gain > best_gain:
                best_gain = gain
                best = (replace(rule, probability=round(count / (len(matches) + 1), 4)), matches)
        if best is None:
            return
        yield best_gain, best[0]
        covered |= best[1]


def infer_rules(pairs: Iterable[tuple[str, str]]) -> list[ScribalRule]:
    """Find the changes that recur in more distinct words than noise explains, each with its best context.

    Args:
        pairs: The standard and the written transcript of each aligned word, equal ones included.

    Returns:
        The rules, best supported first.
    """
    distinct_pairs = [pair for pair in dict.fromkeys(pairs) if _compute_distance(*pair) <= MAX_DISTANCE]
    distinct_pairs = distinct_pairs[:: len(distinct_pairs) // _MAX_PAIRS + 1]
    corpus = "\n".join(standard for standard, _ in distinct_pairs)
    applications: dict[tuple[str, str], dict[Context, set[int]]] = defaultdict(lambda: defaultdict(set))
    word_offset = 0
    for standard, written in distinct_pairs:
        for start, old, new in find_changes(standard, written):
            if len(old) > len(new) + MAX_RESTORED_LETTERS:
                continue
            for context in _list_contexts(standard[:start], standard[start + len(old) :]):
                applications[old, new][context].add(word_offset + start)
        word_offset += len(standard) + 1
    scored_rules = [
        scored_rule
        for (old, new), contexts in applications.items()
        for scored_rule in _select_rules(old, new, contexts, corpus)
    ]
    return [rule for _, rule in sorted(scored_rules, key=lambda scored_rule: -scored_rule[0])[:_MAX_RULES]]


@lru_cache(maxsize=1 << 16)
def get_token_spelling(token: str) -> str:
    """Return the normalized spelling of a white-space `token`, or "" unless it holds exactly one word.

    Args:
        token: A white-space token.

    Returns:
        The spelling, with its dots.
    """
    words, _ = split_hebrew_words(token)
    return normalize_hebrew_word(words[0]) if len(words) == 1 else ""


class SpellingVariation:
    """Tells a scribe's spellings from variant readings, misprints and OCR errors.

    Args:
        pairs: Judeo-Arabic tokens, each with its aligned reading or "".

    Attributes:
        rules: The rules that `pairs` support.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._pair_counts: Counter[tuple[str, str]] = Counter()
        self._written_counts: Counter[str] = Counter()
        for (token, reading), count in Counter(pairs).items():
            standard, written = _get_transcripts(token, reading)
            if standard and written:
                self._pair_counts[standard, written] += count
                self._written_counts[written] += count
        # A rare counterpart of a frequent spelling is an error of the edition's, and OCR repeats its errors.
        self.rules = infer_rules(
            (standard, written)
            for (standard, written), count in self._pair_counts.items()
            if count >= _MIN_PAIR_SHARE * self._written_counts[written]
        )

    def _is_explained(self, standard: str, written: str, ignored: dict[int, int | None]) -> bool:
        """Whether the rules account for every difference that remains after the translation table `ignored`."""
        if not (standard and written):
            return False
        expected = undot_transcript(standard).translate(ignored)
        if undot_transcript(written).translate(ignored) == expected:
            # The vowel letters of a word that has no consonant must not all be ignored.
            return bool(expected) or _compute_distance(standard, written) <= MAX_DISTANCE
        rules = [rule for rule in self.rules if rule.pattern.search(standard)]
        return any(
            undot_transcript(derivation.standard).translate(ignored) == expected
            for derivation in find_derivations(written, rules)
        )

    def is_close_spelling(self, token: str, reading: str) -> bool:
        """Return whether `token` differs from `reading` only by the rules and in vowel letters.

        Args:
            token: A white-space token.
            reading: A reading in Arabic script.

        Returns:
            True if the pair matches.
        """
        return self._is_explained(*_get_transcripts(token, reading), _VOWEL_LETTER_TABLE)

    def is_same_word(self, token: str, reading: str) -> bool:
        """Return whether `token` is a spelling of `reading`: by the rules, by common variation, or recurrently.

        Args:
            token: A white-space token.
            reading: A reading in Arabic script.

        Returns:
            True if the pair matches.
        """
        standard, written = _get_transcripts(token, reading)
        count = self._pair_counts[standard, written]
        if count >= _MIN_RECURRENCE_COUNT and 2 * count > self._written_counts[written]:
            return True
        return self._is_explained(standard, written, _COMMON_VARIATION_TABLE)


@lru_cache(maxsize=1 << 16)
def _get_transcripts(token: str, reading: str) -> tuple[str, str]:
    return get_standard_transcript(reading), get_written_transcript(get_token_spelling(token))
