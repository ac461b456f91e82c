"""The editor in which a result is checked and corrected. `warraq review` and `warraq serve` both show it."""

from .data import (
    ReviewDataBuilder,
    ReviewSource,
    describe_skipped_words,
    detect_task,
    has_task_words,
    read_review_source,
)
from .page import render_page

__all__ = [
    "ReviewDataBuilder",
    "ReviewSource",
    "describe_skipped_words",
    "detect_task",
    "has_task_words",
    "read_review_source",
    "render_page",
]
