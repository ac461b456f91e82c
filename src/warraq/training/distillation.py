"""Knowledge distillation: train a tagger on the predictions of another, which needs no vowels in the text."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel, AutoProcessor, PreTrainedModel

from ..inference.checkpoint import resolve_checkpoint
from ..modeling.processing_base import LexiconProcessor
from ..modeling.utils_formats import DIACRITIZATION, TAGGER


def resolve_teacher(name: str) -> Path:
    """Find the checkpoint of a teacher.

    Args:
        name: A directory, the name of a model in the package, or a Hub repository.

    Returns:
        Its directory.

    Raises:
        ValueError: The model is not a tagger.
    """
    directory = resolve_checkpoint(name, DIACRITIZATION)
    model_type = AutoConfig.from_pretrained(directory).model_type
    if model_type != TAGGER:
        raise ValueError(f"teacher={name!r} must be a tagger; got model_type={model_type!r}")
    return directory


def load_teacher(name: str, student_processor: LexiconProcessor) -> PreTrainedModel:
    """Load a tagger that can read the student's batches.

    Args:
        name: A directory, the name of a model in the package, or a Hub repository.
        student_processor: The processor of the model in training.

    Returns:
        The teacher, in evaluation mode.

    Raises:
        ValueError: The teacher is not a tagger, or its word ids differ from the student's.
    """
    directory = resolve_teacher(name)
    teacher_vocabulary = AutoProcessor.from_pretrained(directory).lexicon.vocabulary
    student_vocabulary = student_processor.lexicon.vocabulary
    if not all(map(np.array_equal, teacher_vocabulary, student_vocabulary)):
        raise ValueError(
            f"teacher={name!r} has another word vocabulary; train both with the same [lexicon] and word_vocab_size"
        )
    return AutoModel.from_pretrained(directory).eval()


def compute_distillation_loss(student: nn.Module, teacher: nn.Module, inputs: dict[str, Tensor]) -> Tensor:
    """Compute the cross-entropy of the student against the teacher's distribution over each letter's marks.

    Args:
        student: The tagger in training.
        teacher: The result of `load_teacher`.
        inputs: A batch. Its labels are not used.

    Returns:
        The loss per word.
    """
    features = {name: tensor for name, tensor in inputs.items() if name != "labels"}
    with torch.no_grad():
        targets = teacher(**features).logits.softmax(dim=1)  # [letters, classes]
    return functional.cross_entropy(student(**features).logits, targets, reduction="sum") / len(inputs["word_lengths"])
