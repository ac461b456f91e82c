"""Turn the text found in an element tree into a document that edits the source in place."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set

from .elements import Element
from .hebrew_passages import HEBREW_PASSAGES, restore_elements, restore_hebrew_passages
from .language_attributes import MARKUP_ATTRIBUTES, AttributeRule, update_language_attributes
from .span_roles import NOTE_MARKERS, resolve_roles
from .spans import (
    Document,
    Replacement,
    SkippedText,
    SpanResult,
    SpanSequence,
    TextSpan,
    apply_replacements,
    distribute_result,
    has_writable_span,
    join_spans,
)
from .tree_visitor import SkippedSpan

MARKUP = "markup (attributes, comments, links and metadata)"


def _get_start_offset(sequence: SpanSequence) -> int:
    return next(span.start for span in sequence if span.is_writable)


def _resolve_sequences(sequences: Iterable[SpanSequence]) -> tuple[list[SpanSequence], SpanSequence]:
    """Return the sequences to convert, and the note markers."""
    resolved = [resolve_roles(sequence) for sequence in sequences]
    side_texts = [item.running_text for item in resolved[1:]]
    variants = [variant for item in resolved for variant in item.variants]
    side_texts = list(filter(has_writable_span, side_texts + variants))
    if variants:
        # Notes and variants follow the running text in source order, which stored review corrections rely on.
        side_texts.sort(key=_get_start_offset)
    main_texts = [item.running_text for item in resolved[:1] if has_writable_span(item.running_text)]
    return main_texts + side_texts, [span for item in resolved for span in item.note_markers]


def _collect_skipped_text(
    source: str, sequences: Iterable[SpanSequence], skipped_spans: Sequence[SkippedSpan]
) -> list[SkippedText]:
    """Account for all of `source` outside `sequences`: what has no other reason is markup."""
    parts: dict[str, list[str]] = defaultdict(list)
    previous_end = -1
    for reason, span in skipped_spans:
        parts[reason].append(span.text if span.start == previous_end else " " + span.text)
        previous_end = span.end

    spans: list[TextSpan] = [span for sequence in sequences for span in sequence if span.is_writable]
    spans += [span for _, span in skipped_spans if span.is_writable]
    parts[MARKUP].append(apply_replacements(source, [(span.start, span.end, " ") for span in spans]))

    texts = {reason: "".join(reason_parts) for reason, reason_parts in parts.items()}
    return [(reason, text) for reason, text in texts.items() if not text.isascii()]


def build_tree_document(
    source: str,
    root: Element,
    sequences: Iterable[SpanSequence],
    skipped_spans: Iterable[SkippedSpan] = (),
    *,
    keep_hebrew: bool = False,
    kept_elements: Set[Element] = frozenset(),
    attribute_rules: Sequence[AttributeRule] = MARKUP_ATTRIBUTES,
    update_markup: Callable[[list[SpanResult]], Iterable[Replacement]] | None = None,
) -> Document:
    """Build a document in which everything but changed text, and the attributes that describe it, stays as it is.

    Args:
        source: The text that the tree was parsed from.
        root: The tree's root.
        sequences: The spans of each text to convert. The `node` of a writable span is its element.
        skipped_spans: The text that is left unconverted, with the reason.
        keep_hebrew: Whether to leave unconverted the passages that are declared and read as Hebrew.
        kept_elements: Elements whose text is read as context and searched for quotations, but never changed.
        attribute_rules: The attributes that state the language or direction of text.
        update_markup: Takes the changed spans, and returns further edits to `source`.

    Returns:
        A document that rebuilds `source`.
    """
    resolved_sequences, note_markers = _resolve_sequences(sequences)
    skipped_spans = [*skipped_spans, *((NOTE_MARKERS, span) for span in note_markers)]
    skipped = _collect_skipped_text(source, resolved_sequences, skipped_spans)
    static_skipped_count = len(skipped)

    def rebuild(results: list[str]) -> str:
        span_results: list[SpanResult] = []
        for sequence, result in zip(resolved_sequences, results, strict=True):
            span_results += distribute_result(sequence, result)
        if kept_elements:
            span_results = restore_elements(span_results, kept_elements)
        if keep_hebrew:
            span_results, restored_words = restore_hebrew_passages(root, span_results)
            skipped[static_skipped_count:] = [(HEBREW_PASSAGES, " ".join(restored_words))] if restored_words else []

        changes = [(span, text) for span, text in span_results if text != span.text]
        replacements = [(span.start, span.end, span.escape(text)) for span, text in changes]
        replacements += update_language_attributes(source, root, changes, attribute_rules)
        if update_markup:
            replacements += update_markup(changes)
        return apply_replacements(source, replacements)

    return Document([join_spans(sequence) for sequence in resolved_sequences], rebuild, skipped)
