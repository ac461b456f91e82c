"""What a fine-tuned transliterator knows about its scribe and edition, besides its weights and lexicon.

A noisy-channel model maps each spelling to a standard one before the network reads it. The channel is the scribe's
rules, and the prior is the lexicon's word counts, so a rule also serves words that fine-tuning never saw.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any, Self
from zlib import crc32

import numpy as np

from .lexicon_hebrew import MAX_READINGS, HebrewLexicon, compute_reading_hints
from .lexicon_tables import MAX_LETTERS, dequantize_counts, hash_keys
from .text_abbreviations import expand_abbreviation
from .text_hebrew import APOSTROPHES, normalize_hebrew_word
from .text_letters import (
    DOTTED_LETTERS,
    FINAL_FORMS,
    GERSHAYIM,
    PLAIN_LETTERS,
    SHADDA,
    TANWIN,
    map_to_arabic,
    strip_dot_marks,
)
from .text_spelling_rules import (
    Derivation,
    ScribalRule,
    compute_derivation_probability,
    find_derivations,
    get_transcript_spelling,
    get_written_transcript,
)
from .utils_arrays import Array, compute_lengths

ADAPTATION_VERSION = 1

# Scales counts from the Judeo-Arabic works, which are fewer words than the Arabic books behind `readings`.
_HEBREW_COUNT_WEIGHT = 3.0
# The pseudo-count of a word outside the lexicon, and the factor by which each further letter makes it rarer.
_UNKNOWN_WORD_COUNT = 0.02
_LETTER_PERPLEXITY = 12.0
# Multiplies the score of a respelling that the edition attests.
_ATTESTED_WEIGHT = 100.0
# The hints of a letter that is read as dotted, which are the same for every letter.
_DOTTED_HINTS = frozenset(
    compute_reading_hints("ד", DOTTED_LETTERS["ד"] + shadda + tanwin)[0]
    for shadda in ("", SHADDA)
    for tanwin in ("", TANWIN[0])
)


# Replaces the letters from a start to a stop index.
Edit = tuple[int, int, str]


def hash_dotted_spelling(spelling: str) -> str:
    """Return the key of a normalized `spelling` in `Adaptation.memorized_edits`.

    Args:
        spelling: A normalized Hebrew-script spelling.

    Returns:
        The CRC-32 as eight hexadecimal digits.
    """
    return f"{crc32(spelling.encode()):08x}"


def hash_spellings(*spellings: str) -> str:
    """Return the key of a word or a respelling in an `Adaptation`, whatever the dots of `spellings`."""
    return hash_dotted_spelling(strip_dot_marks(" ".join(spellings)))


@dataclass(frozen=True)
class Adaptation:
    """The `adaptation` entry of a processor's config. Like the lexicon, it identifies words only by their hashes.

    Attributes:
        rules: The scribe's spelling rules.
        attested: Hashes of (written, standard) spellings that the edition prefers, against the lexicon's counts.
        language_biases: By the hash of a written spelling, a term that is added to its Hebrew logit.
        memorized_edits: By the hash of a dotted spelling, the edits that turn the letter table's output into the
            edition's reading, for words whose reading the network does not learn.
    """

    rules: Sequence[ScribalRule] = ()
    attested: Sequence[str] = ()
    language_biases: Mapping[str, float] = field(default_factory=dict)
    memorized_edits: Mapping[str, Sequence[Edit]] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """Return the value to store as JSON."""
        return {
            "version": ADAPTATION_VERSION,
            "rules": [asdict(rule) for rule in self.rules],
            "attested": sorted(self.attested),
            "language_biases": dict(self.language_biases),
            "memorized_edits": dict(self.memorized_edits),
        }

    @classmethod
    def from_dict(cls, config: Mapping[str, Any]) -> Self:
        """Read a `config` that `to_dict` returned.

        Args:
            config: The value of `adaptation` in `processor_config.json`.

        Returns:
            The adaptation.
        """
        if config["version"] > ADAPTATION_VERSION:
            raise ValueError(f"adaptation version {config['version']} is above {ADAPTATION_VERSION}; upgrade warraq")
        rules = [ScribalRule(**rule) for rule in config["rules"]]
        return cls(rules, config["attested"], config["language_biases"], config["memorized_edits"])


def _restore_dots(letters: str, hints: Sequence[int]) -> str:
    """Return the transcript of undotted Hebrew `letters`, with the dots of the reading that has `hints`."""
    padded_hints = [*hints, *[0] * len(letters)]
    return "".join(
        DOTTED_LETTERS.get(letter, PLAIN_LETTERS[letter]) if hint in _DOTTED_HINTS else PLAIN_LETTERS[letter]
        for letter, hint in zip(letters, padded_hints, strict=False)
    )


class SpellingAdapter:
    """Applies an `Adaptation` to words. The result for a word does not depend on its context.

    Args:
        adaptation: What fine-tuning inferred.
        lexicon: Supplies the prior probability of each standard spelling.
    """

    def __init__(self, adaptation: Adaptation, lexicon: HebrewLexicon) -> None:
        self.adaptation = adaptation
        self._lexicon = lexicon
        self._attested = frozenset(adaptation.attested)
        self._respell_cached = lru_cache(maxsize=1 << 16)(self._respell)
        letters = "".join(rule.nonstandard_dotted_letters for rule in adaptation.rules)
        letters += "".join(FINAL_FORMS.get(letter, "") for letter in letters)
        self._dot_pattern = re.compile(f"(?<=[{letters}])[{APOSTROPHES}]") if letters else None

    def get_language_biases(self, words: Sequence[str]) -> Array:
        """Return the term to add to the Hebrew logit of each of the typed `words`, shape [words].

        Args:
            words: Hebrew-script words, as typed.

        Returns:
            The biases, which are zero for words that have none.
        """
        biases = self.adaptation.language_biases
        return np.array([biases.get(hash_spellings(normalize_hebrew_word(word)), 0.0) for word in words])

    def find_memorized_readings(self, words: Sequence[str]) -> dict[int, str]:
        """Return the memorized readings of the typed `words`, by index.

        Args:
            words: Hebrew-script words, as typed.

        Returns:
            A reading for each word that has one.
        """
        readings = {}
        for index, spelling in enumerate(map(normalize_hebrew_word, words)):
            edits = self.adaptation.memorized_edits.get(hash_dotted_spelling(spelling))
            if edits is not None:
                reading = map_to_arabic(spelling)
                for start, stop, letters in reversed(edits):
                    reading = reading[:start] + letters + reading[stop:]
                readings[index] = reading
        return readings

    def respell_words(self, words: Sequence[str]) -> list[str]:
        """Replace each of the typed `words` that a rule explains with its standard spelling.

        Args:
            words: Hebrew-script words, as typed.

        Returns:
            One string for each word.
        """
        return list(map(self._respell_cached, words))

    def strip_rule_dots(self, word: str) -> str:
        """Remove from a typed `word` the apostrophes that a rule reads as dots, so that they are not rendered.

        Args:
            word: A Hebrew-script word, as typed.

        Returns:
            The word without those apostrophes, or unchanged if no rule applies.
        """
        if self._dot_pattern and self._respell_cached(word) != word:
            return self._dot_pattern.sub("", word)
        return word

    def _respell(self, word: str) -> str:
        derivation = self.select_derivation(normalize_hebrew_word(word))
        return get_transcript_spelling(derivation.standard) if derivation.applications else word

    def select_derivation(self, spelling: str) -> Derivation:
        """Return the most probable standard transcript of a written `spelling`, with the rules that it needs.

        Args:
            spelling: A normalized Hebrew-script spelling.

        Returns:
            The derivation.
        """
        written = get_written_transcript(spelling)
        rules = self.adaptation.rules
        if GERSHAYIM in spelling or len(written) == 1 or expand_abbreviation(spelling):
            return Derivation(written)
        derivations = list(find_derivations(written, rules))
        if len(derivations) == 1:
            return derivations[0]

        keys = [strip_dot_marks(get_transcript_spelling(derivation.standard)) for derivation in derivations]
        hashes = hash_keys(keys)
        rows = self._lexicon.readings.find_many(hashes, MAX_READINGS)  # [derivations, readings, columns]
        counts = dequantize_counts(rows[:, :, 0]).astype(float)
        unknown_counts = _UNKNOWN_WORD_COUNT * _LETTER_PERPLEXITY ** (len(written) - compute_lengths(keys))
        weights = np.array([_ATTESTED_WEIGHT if hash_spellings(spelling, key) in self._attested else 1 for key in keys])
        upper_bounds = weights * (counts.sum(axis=1) + unknown_counts) * [item.weight for item in derivations]

        def compute_score(index: int) -> float:
            priors = {derivations[index].standard: unknown_counts[index]}
            for row, count in zip(rows[index], counts[index].tolist(), strict=True):
                if count:
                    standard = _restore_dots(keys[index], row[-MAX_LETTERS:].tolist())
                    priors[standard] = priors.get(standard, 0.0) + count
            return weights[index] * sum(
                prior * compute_derivation_probability(derivations[index]._replace(standard=standard), rules)
                for standard, prior in priors.items()
            )

        # The rules do not apply to Hebrew words, so their counts support the spelling as it is written.
        hebrew_count = float(dequantize_counts(self._lexicon.language.find(hashes[:1]))[0, 0])
        best_index = 0
        best_score = compute_score(0) + _HEBREW_COUNT_WEIGHT * hebrew_count
        for index in np.argsort(-upper_bounds, kind="stable").tolist():
            if upper_bounds[index] <= best_score:
                break
            if (score := compute_score(index)) > best_score:
                best_index = index
                best_score = score
        return derivations[best_index]
