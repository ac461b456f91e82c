"""The configuration of the GRU-CTC transliterator."""

from .configuration_base import FeatureSizes, LetterGruConfig
from .features_hebrew import get_word_feature_count
from .lexicon_hebrew import HINT_VOCAB_SIZE, get_hint_slot_count, get_spelling_feature_count
from .tokenization_characters import BLANK, TARGET_CHARACTERS
from .utils_formats import GRU_CTC


class GruCtcConfig(LetterGruConfig):
    """The configuration of `GruCtcForTransliteration`. `LetterGruConfig` has its other fields.

    CTC needs more frames than letters, so `letter_repeats * frames_per_state` should be at least 2.
    `recipes/terner2020` has the values of the paper.

    Args:
        target_vocab_size: The number of output characters, including the blank.
        letter_repeats: The number of times that the letter GRU reads each letter.
        frames_per_state: The number of CTC frames that each state emits.
        hebrew_loss_weight: The weight of the language head's loss, relative to the CTC loss.
    """

    model_type = GRU_CTC
    auto_model_names = ("AutoModel", "AutoModelForCTC")
    model_class_name = "GruCtcForTransliteration"

    target_vocab_size: int = 41
    letter_repeats: int = 1
    frames_per_state: int = 2
    hebrew_loss_weight: float = 0.5

    def get_label_names(self) -> list[str]:
        """See `WarraqConfig.get_label_names`."""
        names = [BLANK, *TARGET_CHARACTERS]
        return names if len(names) == self.target_vocab_size else []

    def get_feature_sizes(self) -> FeatureSizes:
        """See `LetterGruConfig.get_feature_sizes`."""
        return FeatureSizes(
            get_hint_slot_count(self.format_version),
            HINT_VOCAB_SIZE,
            get_spelling_feature_count(self.format_version),
            get_word_feature_count(self.format_version),
        )
