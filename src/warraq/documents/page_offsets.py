"""Keep Transkribus tags, such as `custom="place {offset:18; length:4;}"`, on the words that they mark."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import pairwise

from .elements import Element
from .spans import Replacement, SpanSequence

_TAG_PROPERTIES = re.compile(r"\{[^{}]*\}")
_OFFSET = re.compile(r"(?<=[{;\s])offset\s*:\s*(\d{1,9})\b")
_LENGTH = re.compile(r"(?<=[{;\s])length\s*:\s*(\d{1,9})\b")


def _split_spans(spans: SpanSequence, boundaries: list[int]) -> SpanSequence:
    """Split `spans` at the sorted offsets `boundaries`, which count in their concatenated text."""
    result = []
    offset = 0
    for span in spans:
        end = offset + len(span.text)
        # A character reference cannot be split.
        if span.end - span.start == len(span.text):
            inner_boundaries = boundaries[bisect_right(boundaries, offset) : bisect_left(boundaries, end)]
            for left, right in pairwise(boundary - offset for boundary in [offset, *inner_boundaries, end]):
                result.append(
                    span._replace(text=span.text[left:right], start=span.start + left, end=span.start + right)
                )
        else:
            result.append(span)
        offset = end
    return result


class TaggedText:
    """The text of an element whose `custom` attribute refers to it by offset.

    Args:
        source: The XML document.
        element: The element that has the attribute.
        spans: The text in which the offsets count.

    Attributes:
        spans: The same text, split at every tag boundary, so that the conversion tracks those positions.
    """

    def __init__(self, source: str, element: Element, spans: SpanSequence) -> None:
        self._tags: list[tuple[re.Match[str], re.Match[str] | None]] = []
        boundaries = set()
        for properties in _TAG_PROPERTIES.finditer(source, *element.find_value_range(source, "custom") or (0, 0)):
            if offset := _OFFSET.search(source, *properties.span()):
                length = _LENGTH.search(source, *properties.span())
                self._tags.append((offset, length))
                boundaries.add(int(offset[1]))
                boundaries.add(int(offset[1]) + (int(length[1]) if length else 0))
        self.spans = _split_spans(spans, sorted(boundaries))

    def update_offsets(self, new_texts: Mapping[int, str]) -> Iterator[Replacement]:
        """Move the tags to the converted text.

        Args:
            new_texts: The text of each changed span, by its start offset in the source.

        Yields:
            The edits to the attribute's numbers.
        """
        old_offsets = [0]
        new_offsets = [0]
        for span in self.spans:
            old_offsets.append(old_offsets[-1] + len(span.text))
            new_offsets.append(new_offsets[-1] + len(new_texts.get(span.start, span.text)))

        def map_offset(old_offset: int) -> int:
            index = bisect_right(old_offsets, old_offset) - 1
            return new_offsets[index] + old_offset - old_offsets[index]

        for offset, length in self._tags:
            start = map_offset(int(offset[1]))
            yield *offset.span(1), str(start)
            if length:
                end = map_offset(int(offset[1]) + int(length[1]))
                yield *length.span(1), str(max(end - start, 0))
