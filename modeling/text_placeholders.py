"""Show the diacritizer a proper name wherever Arabic text has a word in Hebrew script.

To the Arabic tokenizer such a word is part of a gap, so the noun before it would look indefinite and get tanwin.
"""

from collections.abc import Sequence

from .text_arabic import get_arabic_article_length, normalize_arabic_word
from .text_hebrew import HEBREW_WORD
from .text_letters import HEBREW_LETTER
from .text_windows import SPAN_SEPARATOR, Window

# A diptote name is definite and takes any syntactic role, as a Hebrew name or term does.
_NAME = "إبراهيم"
# After the article: a noun that is also frequent in every case.
_NOUN = "ناس"


def _starts_in_hebrew(gap: str) -> bool:
    return "א" <= gap.lstrip(SPAN_SEPARATOR)[:1] <= "ת"


def find_hebrew_prefixes(gaps: list[str]) -> set[int]:
    """Return the indices of the Arabic words that continue in Hebrew script, given the `gaps` that follow the words.

    Args:
        gaps: The text after each word.

    Returns:
        Indices into `gaps`.
    """
    hebrew_gaps = set(filter(_starts_in_hebrew, set(gaps)))
    return {index for index, gap in enumerate(gaps) if gap in hebrew_gaps} if hebrew_gaps else set()


def _complete_prefix(prefix: str) -> str:
    letters = normalize_arabic_word(prefix).letters
    has_article = get_arabic_article_length(letters + _NOUN) == len(letters)
    return letters + (_NOUN if has_article else _NAME)


def insert_placeholders(windows: Sequence[Window]) -> tuple[Sequence[Window], Sequence[int]]:
    """Replace the first Hebrew-script word of each gap by an Arabic word.

    Args:
        windows: Windows of Arabic words.

    Returns:
        The windows that the network reads, and for each word of `windows` its index among their words.
    """
    if not any(HEBREW_LETTER.search("".join(window.gaps)) for window in windows):
        return windows, range(sum(len(window.words) for window in windows))
    network_windows = []
    indices = []
    word_count = 0
    for window in windows:
        words: list[str] = []
        gaps: list[str] = []
        for word, gap in zip(window.words, window.gaps, strict=True):
            indices.append(word_count + len(words))
            hebrew_word = HEBREW_WORD.search(gap) if len(gap) > 1 else None
            if hebrew_word is None:
                words.append(word)
                gaps.append(gap)
            elif _starts_in_hebrew(gap):
                words.append(_complete_prefix(word))
                gaps.append(gap[hebrew_word.end() :])
            else:
                words += [word, _NAME]
                gaps += [gap[: hebrew_word.start()], gap[hebrew_word.end() :]]
        network_windows.append(Window(words, gaps, 0, len(words)))
        word_count += len(words)
    return network_windows, indices
