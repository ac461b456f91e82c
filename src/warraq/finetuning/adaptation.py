"""Fit the rules, language decisions and exceptions of an `Adaptation` to a user's pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from ..datasets_scripts.builder import Row
from ..evaluation.gold_transliteration import predict_readings
from ..evaluation.protocols import System
from ..modeling.lexicon_adaptation import Adaptation, SpellingAdapter, hash_dotted_spelling, hash_spellings
from ..modeling.lexicon_hebrew import HebrewLexicon
from ..modeling.lexicon_tables import dequantize_counts, hash_keys
from ..modeling.text_letters import HEBREW_LETTER, map_to_arabic, strip_dot_marks
from ..modeling.text_spelling_rules import (
    ScribalRule,
    find_derivations,
    get_standard_transcript,
    get_transcript_spelling,
    get_written_transcript,
    undot_transcript,
)
from ..rule_induction import SpellingVariation, get_token_spelling

# Returns the model with the given adaptation.
SystemFactory = Callable[[Adaptation], System]

# A rule is kept if it corrects this many more distinct words than it corrupts.
_MIN_NET_CORRECTIONS = 2
_MAX_SELECTION_PASSES = 3
_MAX_SELECTION_ROWS = 200
# The smallest of these that changes a word's language is used, so that a strong context can still overrule it.
_LANGUAGE_BIASES = (3.0, 6.0, 12.0, 24.0)
# A reading is memorized if the edition has it, and the model misses it, in these shares of a word's occurrences.
_MIN_READING_SHARE = 0.75
_MIN_MISSED_SHARE = 0.5
# One occurrence is evidence only for a word with a lower count in the lexicon; otherwise it may be a variant.
_RARE_WORD_COUNT = 20


def _iterate_pairs(rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    for row in rows:
        yield from zip(row["words"], row["arabic"], strict=True)


def _flag_correct_tokens(system: System, rows: Sequence[Row]) -> list[bool]:
    predictions = (prediction for row in predict_readings(system, rows) for prediction in row)
    return [prediction == reading for prediction, (_, reading) in zip(predictions, _iterate_pairs(rows), strict=True)]


def fit_rules(
    rows: Sequence[Row], adaptation: Adaptation, lexicon: HebrewLexicon, create_system: SystemFactory
) -> Adaptation:
    """Infer the scribe's rules, and keep those that correct the model. It already knows the common spellings.

    Args:
        rows: The user's pairs.
        adaptation: The starting model's adaptation. Its rules stay, unless the same change is inferred again.
        lexicon: The starting model's lexicon, which has not counted `rows`.
        create_system: Builds the starting model with an adaptation.

    Returns:
        `adaptation` with the new rules.
    """

    def add_rules(new_rules: list[ScribalRule]) -> Adaptation:
        changes = {(rule.standard, rule.written) for rule in new_rules}
        old_rules = [rule for rule in adaptation.rules if (rule.standard, rule.written) not in changes]
        return replace(adaptation, rules=[*new_rules, *old_rules])

    rules = SpellingVariation(_iterate_pairs(rows)).rules
    sample = rows[:: len(rows) // _MAX_SELECTION_ROWS + 1]
    was_correct = _flag_correct_tokens(create_system(adaptation), sample) if rules else []
    for _ in range(_MAX_SELECTION_PASSES):
        if not rules:
            break
        adapter = SpellingAdapter(add_rules(rules), lexicon)
        is_correct = _flag_correct_tokens(create_system(adapter.adaptation), sample)
        gains: Counter[str] = Counter()
        for (token, _), before, after in zip(_iterate_pairs(sample), was_correct, is_correct, strict=True):
            if before != after:
                gains[get_token_spelling(token)] += after - before
        word_gains: Counter[ScribalRule] = Counter()
        token_gains: Counter[ScribalRule] = Counter()
        for spelling, gain in gains.items():
            for rule in {rule for _, rule in adapter.select_derivation(spelling).applications}:
                word_gains[rule] += (gain > 0) - (gain < 0)
                token_gains[rule] += gain
        # The score ignores the stray apostrophes that a rule for a nonstandard dot removes.
        useful_rules = [
            rule
            for rule in rules
            if min(word_gains[rule], token_gains[rule])
            >= (0 if rule.nonstandard_dotted_letters else _MIN_NET_CORRECTIONS)
        ]
        if useful_rules == rules:
            break
        rules = useful_rules
    return add_rules(rules)


def fit_attested_respellings(rows: Sequence[Row], adaptation: Adaptation, lexicon: HebrewLexicon) -> Adaptation:
    """Record the words whose most frequent reading needs another respelling than the lexicon's counts select.

    Args:
        rows: The user's pairs.
        adaptation: Has the scribe's rules.
        lexicon: The starting model's lexicon.

    Returns:
        `adaptation` with the new respellings.
    """
    standards: dict[str, Counter[str]] = defaultdict(Counter)
    for token, reading in _iterate_pairs(rows):
        if reading:
            standards[get_token_spelling(token)][undot_transcript(get_standard_transcript(reading))] += 1
    adapter = SpellingAdapter(adaptation, lexicon)
    attested = set(adaptation.attested)
    for spelling, counts in standards.items():
        [(expected, _)] = counts.most_common(1)
        selected = adapter.select_derivation(spelling)
        distances = {
            derivation.standard: Levenshtein.distance(undot_transcript(derivation.standard), expected)
            for derivation in (selected, *find_derivations(get_written_transcript(spelling), adaptation.rules))
        }
        closest = min(distances, key=distances.__getitem__)
        if closest != selected.standard:
            attested.add(hash_spellings(spelling, get_transcript_spelling(closest)))
    return replace(adaptation, attested=sorted(attested))


def _find_wrong_languages(system: System, rows: Sequence[Row]) -> dict[str, int]:
    """Return, by hash, the words whose script is wrong in most occurrences: 1 if they are Hebrew, -1 if Arabic."""
    occurrence_counts: Counter[str] = Counter()
    error_counts: Counter[tuple[str, int]] = Counter()
    for row, result in zip(rows, system([" ".join(row["words"]) for row in rows]), strict=True):
        tokens = zip(row["words"], row["arabic"], row["hebrew"], result["text"].split(" "), strict=True)
        for token, reading, is_hebrew, output in tokens:
            spelling = get_token_spelling(token)
            if spelling and (reading or is_hebrew):
                occurrence_counts[hash_spellings(spelling)] += 1
                if bool(reading) == bool(HEBREW_LETTER.search(output)):
                    error_counts[hash_spellings(spelling), -1 if reading else 1] += 1
    return {key: sign for (key, sign), count in error_counts.items() if 2 * count > occurrence_counts[key]}


def _create_isolated_row(row: Row, token: str, reading: str) -> Row:
    return row | {"words": [token], "arabic": [reading], "hebrew": [False]}


def _isolate_single_occurrences(rows: Sequence[Row]) -> list[Row]:
    """Return a row of one word for each word that occurs once, if the edition has it in Arabic script."""
    pairs = list(_iterate_pairs(rows))
    spellings = [strip_dot_marks(get_token_spelling(token)) for token, _ in pairs]
    occurrence_counts = Counter(spellings)
    return [
        _create_isolated_row(rows[0], token, reading)
        for (token, reading), spelling in zip(pairs, spellings, strict=True)
        if reading and occurrence_counts[spelling] == 1
    ]


def fit_language_biases(
    rows: Sequence[Row], adaptation: Adaptation, create_system: SystemFactory, hebrew_tokens: set[str]
) -> Adaptation:
    """Bias the words that the model leaves in another script than the edition does.

    Args:
        rows: The user's pairs.
        adaptation: Has the scribe's rules.
        create_system: Builds the fine-tuned model with an adaptation.
        hebrew_tokens: The only tokens that may be biased towards Hebrew.

    Returns:
        `adaptation` with the new biases.
    """
    system = create_system(adaptation)
    # A word that is right only in its one training context would be wrong in new ones. It gets the smallest bias.
    signs = _find_wrong_languages(system, _isolate_single_occurrences(rows)) | _find_wrong_languages(system, rows)
    hebrew_keys = {hash_spellings(get_token_spelling(token)) for token in hebrew_tokens}
    signs = {key: sign for key, sign in signs.items() if sign < 0 or key in hebrew_keys}
    for magnitude in _LANGUAGE_BIASES:
        if not signs:
            break
        biases = {key: sign * magnitude for key, sign in signs.items()}
        adaptation = replace(adaptation, language_biases={**adaptation.language_biases, **biases})
        rows = [
            row for row in rows if any(hash_spellings(get_token_spelling(token)) in signs for token in row["words"])
        ]
        signs = dict(signs.items() & _find_wrong_languages(create_system(adaptation), rows).items())
    return adaptation


def fit_memorized_readings(
    rows: Sequence[Row], labelled_rows: Sequence[Row], adaptation: Adaptation, lexicon: HebrewLexicon, system: System
) -> Adaptation:
    """Memorize the consistent readings that the model misses even with the rules and the new counts.

    Args:
        rows: The user's pairs.
        labelled_rows: The same rows with respelt words, and readings in paper form.
        adaptation: The adaptation of `system`.
        lexicon: The starting model's lexicon.
        system: The fine-tuned model.

    Returns:
        `adaptation` with the new readings.
    """
    occurrence_counts: Counter[str] = Counter()
    missed_counts: Counter[tuple[str, str]] = Counter()
    reading_counts: Counter[tuple[str, str]] = Counter()
    labels = {}
    isolated_rows = {}
    tokens = zip(_iterate_pairs(rows), _iterate_pairs(labelled_rows), _flag_correct_tokens(system, rows), strict=True)
    for (token, reading), (respelt_token, label), is_correct in tokens:
        if reading and label:
            spelling = get_token_spelling(token)
            occurrence_counts[spelling] += 1
            missed_counts[spelling, reading] += not is_correct
            reading_counts[spelling, reading] += 1
            isolated_rows[spelling, reading] = _create_isolated_row(rows[0], token, reading)
            labels[spelling, reading] = (strip_dot_marks(get_token_spelling(respelt_token)), label)

    word_counts = dequantize_counts(lexicon.readings.find(hash_keys(letters for letters, _ in labels.values())))[:, 0]
    is_rare = dict(zip(labels, (word_counts < _RARE_WORD_COUNT).tolist(), strict=True))
    # A rare word that is right only in its training contexts would be wrong in new ones.
    rare_pairs = [pair for pair in labels if is_rare[pair]]
    is_correct_alone = _flag_correct_tokens(system, [isolated_rows[pair] for pair in rare_pairs])
    for pair, is_correct in zip(rare_pairs, is_correct_alone, strict=True):
        if not is_correct:
            missed_counts[pair] = reading_counts[pair]

    memorized_edits = dict(adaptation.memorized_edits)
    for (spelling, reading), count in reading_counts.items():
        is_consistent = count >= _MIN_READING_SHARE * occurrence_counts[spelling]
        if not is_consistent or missed_counts[spelling, reading] < _MIN_MISSED_SHARE * occurrence_counts[spelling]:
            continue
        _, label = labels[spelling, reading]
        if count > 1 or is_rare[spelling, reading]:
            memorized_edits[hash_dotted_spelling(spelling)] = [
                (opcode.src_start, opcode.src_end, label[opcode.dest_start : opcode.dest_end])
                for opcode in Levenshtein.opcodes(map_to_arabic(spelling), label)
                if opcode.tag != "equal"
            ]
    return replace(adaptation, memorized_edits=memorized_edits)
