"""Measure `warraq.find_citations` on inserted quotations, and against the references of editors.

python benchmarks/citations.py [--split validation] [--count 2000] [--show-errors]
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from random import Random

from warraq import find_citations
from warraq.bible.books import BOOKS
from warraq.bible.keys import compute_stem_key
from warraq.bible.sources import REFERENCED_WORKS, get_rabbinic_split, read_hebrew_bible, split_verse_words
from warraq.datasets_scripts.hebrew import read_hebrew_books
from warraq.datasets_scripts.sources import friedberg
from warraq.modeling.text_hebrew import HEBREW_WORD
from warraq.modeling.text_numerals import sum_letter_values

CONTEXT_WORD_COUNT = 8
QUOTATION_LENGTHS = range(3, 11)
NEGATIVE_LENGTHS = range(4, 16)
DIVINE_NAMES = ("ה'", "יי", 'י"י', "ייי", "יוי", "ד'")
PREFIXES = ("ו", "פ", "ב", "ש", "ד", "ל")
CLOSING_FORMULAS = ("וגו'", "וג'", "וכו'")
# A rabbinic passage within this many words of a formula probably holds a real quotation, and is no negative.
FORMULA_DISTANCE = 12
QUOTATION_FORMULA = re.compile("נאמר|שנא'|כתי[ב']|כתוב|וגו'|ת\"ל|לומר|הוא אומר|ואומר|קרא")
HOST_WORKS = {"validation": friedberg.VALIDATION_WORKS[:2], "test": friedberg.TEST_WORKS[:2]}
REFERENCED_WORKS_BY_SPLIT = {"validation": REFERENCED_WORKS[2:3], "test": REFERENCED_WORKS[:2] + REFERENCED_WORKS[3:]}

EDITOR_REFERENCE = re.compile(r"\(([א-ת\"' ]+?),? ([א-ת\"']{1,5})(?:[:,] ?| )([א-ת\"']{1,4})\)")
EDITOR_BOOK_NAMES = {book.mentions.split()[0]: book.osis_id for book in BOOKS if not book.osis_id[0].isdigit()} | {
    "שפטים": "Judg",
    'ש"א': "1Sam",
    'ש"ב': "2Sam",
    'מ"א': "1Kgs",
    'מ"ב': "2Kgs",
    'דה"א': "1Chr",
    'דה"ב': "2Chr",
    'שה"ש': "Song",
}


def remove_vowel_letters(word: str) -> str:
    """Return `word` without its inner vav and yod.

    Args:
        word: A Hebrew-script word, as typed.

    Returns:
        The word with its first and last letter intact.
    """
    return word[0] + re.sub("[וי]", "", word[1:-1]) + word[1:][-1:]


def perturb_quotation(words: Sequence[str], plene_spellings: Mapping[str, str], random: Random) -> str:
    """Retype biblical words with plene spelling, a prefix, an abbreviated divine name, brackets and line breaks.

    Args:
        words: Consecutive words of a verse.
        plene_spellings: The plene spelling of each word that has one.
        random: The random number generator.

    Returns:
        The quotation as one string.
    """
    typed = []
    for index, word in enumerate(words):
        if word.endswith("יהוה"):
            word = word.removesuffix("יהוה") + random.choice(DIVINE_NAMES)
        elif random.random() < 0.6:
            word = max(word, plene_spellings.get(remove_vowel_letters(word), word), key=len)
        if index == 0 and random.random() < 0.25:
            word = word[1:] if word.startswith("ו") and len(word) > 3 else random.choice(PREFIXES) + word
        if len(word) > 2 and word.isalpha() and random.random() < 0.08:
            offset = random.randrange(1, len(word))
            word = f"[{word[:offset]}]{word[offset:]}"
        typed.append(word + ("\n" if random.random() < 0.1 else " "))
    if random.random() < 0.3:
        typed.append(random.choice(CLOSING_FORMULAS))
    return "".join(typed).strip()


def read_arabic_runs(split: str) -> list[list[str]]:
    """Return the runs of Arabic words in held-out works that are long enough to surround an insertion.

    Args:
        split: The name of a split.

    Returns:
        The tokens of each run.
    """
    runs = []
    for work in HOST_WORKS[split]:
        for section in friedberg.read_work(work):
            for is_hebrew, tokens in groupby(zip(section.words, section.hebrew, strict=True), itemgetter(1)):
                words = [word for word, _ in tokens]
                if not is_hebrew and len(words) >= 2 * CONTEXT_WORD_COUNT:
                    runs.append(words)
    return runs


def insert_into_run(insertion: str, runs: Sequence[list[str]], random: Random) -> tuple[str, int]:
    """Return a Judeo-Arabic passage with `insertion` in its middle, and the offset of the insertion.

    Args:
        insertion: The text to insert.
        runs: A result of `read_arabic_runs`.
        random: The random number generator.

    Returns:
        The passage, and the offset in code points.
    """
    run = random.choice(runs)
    index = random.randint(CONTEXT_WORD_COUNT, len(run) - CONTEXT_WORD_COUNT)
    before = " ".join(run[index - CONTEXT_WORD_COUNT : index]) + " "
    return before + insertion + " " + " ".join(run[index : index + CONTEXT_WORD_COUNT]), len(before)


def sample_negatives(words: Sequence[str], count: int, random: Random) -> Iterator[str]:
    """Yield `count` rabbinic passages that are not near a quotation formula.

    Args:
        words: The words of the rabbinic books.
        count: The number of passages.
        random: The random number generator.

    Yields:
        Each passage as one string.
    """
    while count:
        start = random.randrange(FORMULA_DISTANCE, len(words))
        stop = start + random.choice(NEGATIVE_LENGTHS)
        if not QUOTATION_FORMULA.search(" ".join(words[start - FORMULA_DISTANCE : stop + FORMULA_DISTANCE])):
            count -= 1
            yield " ".join(words[start:stop])


def format_share(name: str, count: int, total: int) -> str:
    """Return one line of the report.

    Args:
        name: The name of the measure.
        count: The numerator.
        total: The denominator.

    Returns:
        The name, the percentage and both counts.
    """
    return f"{name}: {count / total:.1%} ({count} of {total})"


def measure_insertions(verses: Mapping[str, list[str]], split: str, count: int, show_errors: bool) -> None:
    """Print recall and precision on `count` quotations and as many rabbinic passages, each inside Judeo-Arabic.

    A reference is right if its verse contains the quoted words. Every other citation counts against precision.

    Args:
        verses: The words of each verse, by reference.
        split: The name of a split.
        count: The number of quotations to insert.
        show_errors: Whether to print each error.
    """
    random = Random(split)
    references = list(verses)
    runs = read_arabic_runs(split)
    rabbinic_words = [
        word
        for collection, title, words in read_hebrew_books()
        if collection != "Tanach" and get_rabbinic_split(title) == split
        for word in words
    ]
    plene_spellings = {remove_vowel_letters(word): word for word, _ in reversed(Counter(rabbinic_words).most_common())}

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for _ in range(count):
        words = verses[random.choice(references)]
        length = min(random.choice(QUOTATION_LENGTHS), len(words))
        start = random.randint(0, len(words) - length)
        quoted_words = words[start : start + length]
        quotation = perturb_quotation(quoted_words, plene_spellings, random)
        text, offset = insert_into_run(quotation, runs, random)
        phrase = " ".join(map(remove_vowel_letters, quoted_words))
        citations = find_citations(text)
        is_found = any(
            citation["start"] < offset + len(quotation)
            and citation["end"] > offset
            and phrase in " ".join(map(remove_vowel_letters, verses[citation["reference"]]))
            for citation in citations
        )
        counts["3 words" if length <= 3 else "4 words or more"].update(
            total=1, found=int(is_found), predicted=len(citations)
        )
        if show_errors and not is_found:
            print("missed:", repr(quotation), "|", " ".join(quoted_words), citations)

    false_count = 0
    for passage in sample_negatives(rabbinic_words, count, random):
        text, _ = insert_into_run(passage, runs, random)
        for citation in find_citations(text):
            false_count += 1
            if show_errors:
                print("false:", text[citation["start"] : citation["end"]], "|", passage, citation["reference"])

    for group, group_counts in sorted(counts.items()):
        print(format_share(f"Recall, {group}", group_counts["found"], group_counts["total"]))
    long_counts = counts["4 words or more"]
    print(format_share("Precision, 4 words or more", long_counts["found"], long_counts["predicted"] + false_count))
    print(format_share("Citations per rabbinic passage", false_count, count))


def ends_in_verse_words(text: str, verse_words: Sequence[str]) -> bool:
    """Return whether the last three words of `text`, apart from a closing formula, all occur in a verse.

    Args:
        text: The text before an editor's reference.
        verse_words: The words of the verse.

    Returns:
        True if the keys of all three are among those of `verse_words`.
    """
    words = [word for word in HEBREW_WORD.findall(text) if word not in CLOSING_FORMULAS]
    return set(map(compute_stem_key, words[-3:])) <= set(map(compute_stem_key, verse_words))


def measure_editor_references(verses: Mapping[str, list[str]], split: str, show_errors: bool) -> None:
    """Print how often the citation just before an editor's reference agrees with it. The references are hidden.

    Args:
        verses: The words of each verse, by reference.
        split: The name of a split.
        show_errors: Whether to print each disagreement.
    """
    counts = Counter[str]()
    for work in REFERENCED_WORKS_BY_SPLIT[split]:
        for section in friedberg.read_work(work):
            text = " ".join(section.words)
            hidden_text = re.sub(r"\([^()]{1,25}\)", lambda match: " " * len(match.group()), text)
            citations = find_citations(hidden_text)
            for match in EDITOR_REFERENCE.finditer(text):
                if match[1] not in EDITOR_BOOK_NAMES:
                    continue
                expected = f"{EDITOR_BOOK_NAMES[match[1]]}.{sum_letter_values(match[2])}.{sum_letter_values(match[3])}"
                previous = [citation for citation in citations if citation["end"] <= match.start()]
                is_cited = bool(previous) and len(HEBREW_WORD.findall(text[previous[-1]["end"] : match.start()])) <= 1
                # A quotation of two verses has two citations.
                is_equal = is_cited and expected in [citation["reference"] for citation in previous[-2:]]
                counts.update(total=1, cited=int(is_cited), equal=int(is_equal))
                # The other references follow one or two words, or are misprinted, or use another numbering.
                if ends_in_verse_words(text[max(match.start() - 100, 0) : match.start()], verses.get(expected, [])):
                    counts.update(verifiable=1, verifiable_equal=int(is_equal))
                if show_errors and not is_equal:
                    print("editor:", text[max(match.start() - 45, 0) : match.end()], is_cited and previous[-1])
    print(format_share("Editors' references that follow a citation", counts["cited"], counts["total"]))
    print(format_share("Of those, references that agree", counts["equal"], counts["cited"]))
    print(
        format_share(
            "Found, where the verse has the last three words", counts["verifiable_equal"], counts["verifiable"]
        )
    )


def main() -> None:
    """Run the benchmark that the command line selects, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=list(HOST_WORKS), default="test")
    parser.add_argument("--count", type=int, default=2000, help="the number of quotations, and of negatives")
    parser.add_argument("--show-errors", action="store_true")
    arguments = parser.parse_args()
    verses = {verse.osis_id: split_verse_words(text) for verse, text in read_hebrew_bible().items()}
    measure_insertions(verses, arguments.split, arguments.count, arguments.show_errors)
    measure_editor_references(verses, arguments.split, arguments.show_errors)


if __name__ == "__main__":
    main()
