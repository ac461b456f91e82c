"""Count the words that a reader leaves unconverted, so that none is skipped in silence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from .spans import Document, SkippedText

_MAX_LISTED_REASONS = 5


class SkippedWords:
    """The number of unconverted words in one file, by reason.

    Args:
        word_pattern: Matches one word in the script that the task reads.

    Attributes:
        counts: The word count for each reason, such as "code".
    """

    def __init__(self, word_pattern: re.Pattern[str]) -> None:
        self.word_pattern = word_pattern
        self.counts: Counter[str] = Counter()

    def _count_words(self, skipped: Iterable[SkippedText]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for reason, text in skipped:
            if not text.isascii() and (word_count := len(self.word_pattern.findall(text))):
                counts[reason] += word_count
        return counts

    def _count_document(self, document: Document) -> Document:
        counted_items = list(document.skipped)
        counts = self._count_words(counted_items)
        self.counts.update(counts)

        def rebuild_and_count(results: list[str]) -> str | bytes:
            content = document.rebuild(results)
            if list(document.skipped) != counted_items:
                self.counts.update(self._count_words(document.skipped) - counts)
            return content

        return document._replace(rebuild=rebuild_and_count)

    def count_documents(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Add the skipped text of `documents` to `counts`, as each is yielded and again if rebuilding adds to it.

        Args:
            documents: The documents that a reader returned.

        Returns:
            The same documents, in order.
        """
        return map(self._count_document, documents)

    def format_message(self, outcome: str = "left unconverted") -> str | None:
        """Return one line that says how many words were skipped and why, or None if there were none.

        Args:
            outcome: What happened to the words, which follows their count.

        Returns:
            The line, without a line end.
        """
        total = self.counts.total()
        if not total:
            return None
        summary = f"{total:,} {'word' if total == 1 else 'words'} {outcome}"
        if len(self.counts) == 1:
            return f"{summary} in {next(iter(self.counts))}"
        listed = self.counts.most_common(_MAX_LISTED_REASONS)
        details = [f"{word_count:,} in {reason}" for reason, word_count in listed]
        if remainder := total - sum(word_count for _, word_count in listed):
            details.append(f"{remainder:,} elsewhere")
        return f"{summary}: {'; '.join(details)}"
