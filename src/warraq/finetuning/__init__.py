"""Adapt a model to a new author or edition, with no corpus but the user's own."""

from .run import FinetuningResult, finetune

__all__ = ["FinetuningResult", "finetune"]
