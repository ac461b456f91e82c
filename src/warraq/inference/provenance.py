"""A model's training data and scores, which are stored with it for its card."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

PROVENANCE_FILE = "provenance.json"


@dataclass(frozen=True)
class Provenance:
    """The content of `provenance.json`.

    Attributes:
        corpora: The names of the Warraq corpora that the model was trained on.
        own_data: Descriptions of other training data. They name no file, because a card may become public.
        results: Each result's evaluation text, metric, and value in per cent.
    """

    corpora: list[str] = field(default_factory=list)
    own_data: list[str] = field(default_factory=list)
    results: list[tuple[str, str, float]] = field(default_factory=list)

    @classmethod
    def read(cls, directory: Path) -> Self:
        """Return the provenance of the model in `directory`, which is empty if it has no such file.

        Args:
            directory: A model's directory.

        Returns:
            The content of `PROVENANCE_FILE`.
        """
        path = directory / PROVENANCE_FILE
        return cls(**json.loads(path.read_bytes())) if path.is_file() else cls()

    def write(self, directory: Path) -> None:
        """Save this provenance with the model in `directory`.

        Args:
            directory: A model's directory.
        """
        (directory / PROVENANCE_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")

    def after_finetuning(
        self, training_word_count: int, metric: str, validation_word_count: int, before: float, after: float
    ) -> Self:
        """Describe a model that was fine-tuned from this one.

        Args:
            training_word_count: The number of words that it was fine-tuned on.
            metric: The name of the validation metric.
            validation_word_count: The number of words that were held out.
            before: The starting model's score, in per cent.
            after: The fine-tuned model's score, in per cent.

        Returns:
            The new provenance. It has only these results, since the earlier ones are another model's.
        """
        text = f"{validation_word_count:,} words held back from fine-tuning"
        return replace(
            self,
            own_data=[*self.own_data, f"Fine-tuned on {training_word_count:,} words of the publisher's own text"],
            results=[(text, f"{metric} before", round(before, 2)), (text, f"{metric} after", round(after, 2))],
        )
