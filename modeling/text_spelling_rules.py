"""A scribe's recurring departures from the letter table, as probabilistic rewrite rules.

Rules operate on *transcripts*: spellings in Arabic letters, in which a dotted letter is one character.
A word's *standard* transcript is what the letter table gives for its reading; its *written* one is the scribe's.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

from .text_letters import DOT, DOTTED_LETTERS, PLAIN_LETTERS, map_to_arabic, map_to_hebrew

WORD_START = "^"
AFTER_PARTICLES = "~"  # the start of a word, or the position after its conjunction and preposition
WORD_END = "$"
PARTICLE_PATTERNS = ("", "[وفبكل]", "[وف][بكل]")
# How much longer than the written transcript a standard one can be.
MAX_RESTORED_LETTERS = 2

# Some scribes dot letters that the table does not, such as het for kha. Each gets a Latin placeholder.
_PLACEHOLDERS = dict(zip(sorted(PLAIN_LETTERS.keys() - DOTTED_LETTERS.keys()), ascii_uppercase, strict=False))
_NONSTANDARD_DOT = re.compile(f"([{''.join(_PLACEHOLDERS)}]){DOT}")
_PLACEHOLDER_TABLE = str.maketrans({placeholder: letter + DOT for letter, placeholder in _PLACEHOLDERS.items()})
_UNDOTTING_TABLE = str.maketrans({dotted: PLAIN_LETTERS[letter] for letter, dotted in DOTTED_LETTERS.items()})
# The number of candidates is exponential in the number of matches, so a word keeps only the most probable.
_MAX_CANDIDATES = 64


def get_standard_transcript(reading: str) -> str:
    """Return the transcript of the letter table's spelling of an Arabic `reading`.

    Args:
        reading: A reading in Arabic script.

    Returns:
        The letter-by-letter conversion.
    """
    return map_to_arabic(map_to_hebrew(reading))


def get_written_transcript(spelling: str) -> str:
    """Return the transcript of a normalized Hebrew-script `spelling`.

    Args:
        spelling: A normalized Hebrew-script spelling.

    Returns:
        The transcript, with a placeholder for each non-standard dotted letter.
    """
    return map_to_arabic(_NONSTANDARD_DOT.sub(lambda match: _PLACEHOLDERS[match[1]], spelling))


def get_transcript_spelling(transcript: str) -> str:
    """Return the normalized Hebrew-script spelling of `transcript`.

    Args:
        transcript: A spelling converted letter by letter to Arabic script.

    Returns:
        The spelling, with each placeholder restored to its dotted letter.
    """
    return map_to_hebrew(transcript).translate(_PLACEHOLDER_TABLE)


def undot_transcript(transcript: str) -> str:
    """Return `transcript` with each dotted letter of the table replaced by its plain one.

    Args:
        transcript: A spelling converted letter by letter to Arabic script.

    Returns:
        A transcript of the same length.
    """
    return transcript.translate(_UNDOTTING_TABLE)


@dataclass(frozen=True)
class ScribalRule:
    """The scribe writes `written` for `standard`, between two contexts of the standard transcript.

    Attributes:
        standard: The replaced letters; empty for an insertion.
        written: The scribe's letters; empty for an omission.
        left: The letters that must precede, optionally after `WORD_START` or `AFTER_PARTICLES`.
        right: The letters that must follow, optionally before `WORD_END`.
        probability: The share of the matching positions at which the scribe applies the rule.
    """

    standard: str
    written: str
    left: str = ""
    right: str = ""
    probability: float = 1.0

    def _compile(self, letters: str, left: str, right: str) -> re.Pattern[str]:
        if left.startswith(AFTER_PARTICLES):
            lookbehinds = [f"(?<=^{particles}{left[1:]})" for particles in PARTICLE_PATTERNS]
        else:
            lookbehinds = [f"(?<={left})"]
        return re.compile(f"(?:{'|'.join(lookbehinds)}){letters}(?={right})", re.MULTILINE)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches `standard` in its context, in a standard transcript or in several that are one to a line."""
        return self._compile(self.standard, self.left, self.right)

    @cached_property
    def undotted_pattern(self) -> re.Pattern[str]:
        """The same as `pattern`, for a transcript without dots."""
        return self._compile(*map(undot_transcript, (self.standard, self.left, self.right)))

    @cached_property
    def nonstandard_dotted_letters(self) -> str:
        """The Hebrew letters that `written` dots although the letter table does not."""
        return "".join(letter for letter, placeholder in _PLACEHOLDERS.items() if placeholder in self.written)

    def __str__(self) -> str:
        if self.standard and self.written:
            change = f"{self.standard} is written {get_transcript_spelling(self.written)}"
        elif self.standard:
            change = f"{self.standard} is omitted"
        else:
            change = f"{get_transcript_spelling(self.written)} is inserted"
        conditions = []
        if left := self.left.lstrip(WORD_START + AFTER_PARTICLES):
            conditions.append(f"after {'initial ' if left != self.left else ''}{left}")
        elif self.left:
            conditions.append("at the start of a word")
        if right := self.right.rstrip(WORD_END):
            conditions.append(f"before {'final ' if right != self.right else ''}{right}")
        elif self.right:
            conditions.append("at the end of a word")
        return f"{change} {' and '.join(conditions) or 'anywhere'} (probability {self.probability:.2f})"


class Derivation(NamedTuple):
    """A standard transcript from which rules produce a written one.

    Attributes:
        standard: The standard transcript. Letters that no rule restored have the dots that the scribe gave them.
        applications: Each applied rule, with its offset in `standard`.
        weight: The product of their probabilities.
    """

    standard: str
    applications: tuple[tuple[int, ScribalRule], ...] = ()
    weight: float = 1.0


def _may_apply(rule: ScribalRule, prefix: str, remainder: str) -> bool:
    """Check the context that is known once `prefix` is restored. The written `remainder` follows the rule's span."""
    if not (rule.left or rule.right):
        return True
    if rule.right == WORD_END and len(remainder) > MAX_RESTORED_LETTERS:
        return False
    right = rule.right.rstrip(WORD_END)
    return rule.undotted_pattern.match(undot_transcript(prefix + rule.standard + right), len(prefix)) is not None


def _satisfies_contexts(derivation: Derivation) -> bool:
    standard = undot_transcript(derivation.standard)
    return bool(standard) and all(
        rule.undotted_pattern.match(standard, offset) for offset, rule in derivation.applications
    )


def _extend(derivation: Derivation, rule: ScribalRule) -> Derivation:
    application = (len(derivation.standard), rule)
    return Derivation(
        derivation.standard + rule.standard,
        (*derivation.applications, application),
        derivation.weight * rule.probability,
    )


def find_derivations(written: str, rules: Sequence[ScribalRule]) -> Iterator[Derivation]:
    """Apply rules in reverse.

    Args:
        written: A word's written transcript.
        rules: The scribe's rules.

    Yields:
        The possible standard transcripts, beginning with `written` itself.
    """
    # Omissions come first, since they consume no letter and another rule can follow at the same offset.
    rules = sorted((rule for rule in rules if rule.written in written), key=lambda rule: len(rule.written))
    # For each offset in `written`, the derivations of the letters before it.
    partials: list[list[Derivation]] = [[Derivation("")], *([] for _ in written)]
    for offset, derivations in enumerate(partials):
        derivations.sort(key=lambda derivation: (-derivation.weight, len(derivation.applications)))
        del derivations[_MAX_CANDIDATES:]
        for rule in rules:
            if written.startswith(rule.written, offset):
                end = offset + len(rule.written)
                partials[end] += [
                    _extend(derivation, rule)
                    for derivation in derivations
                    if len(derivation.standard) + len(rule.standard) <= end + MAX_RESTORED_LETTERS
                    and _may_apply(rule, derivation.standard, written[end:])
                ]
        if offset < len(written):
            partials[offset + 1] += [
                Derivation(standard + written[offset], applications, weight)
                for standard, applications, weight in derivations
            ]
    yield from filter(_satisfies_contexts, partials[-1])


def compute_derivation_probability(derivation: Derivation, rules: Sequence[ScribalRule]) -> float:
    """Compute the probability that the scribe applies exactly the rules of a derivation.

    Args:
        derivation: Its `standard` has the dots of the reading under consideration.
        rules: All of the scribe's rules.

    Returns:
        The product, over the positions where a rule matches, of the probability of applying or skipping it.
    """
    probability = derivation.weight
    decided_spans = set()
    for offset, rule in derivation.applications:
        if not rule.pattern.match(derivation.standard, offset):
            return 0.0
        decided_spans.add((offset, offset + len(rule.standard)))
    for rule in rules:
        for match in rule.pattern.finditer(derivation.standard):
            if match.span() not in decided_spans:
                probability *= 1 - rule.probability
    return probability
