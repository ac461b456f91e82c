"""The configurations of the two diacritizers."""

import unicodedata

from .configuration_base import FeatureSizes, LetterGruConfig, WarraqConfig
from .features_arabic import WORD_FEATURE_COUNT
from .lexicon_arabic import HINT_SLOT_COUNT, HINT_VOCAB_SIZE, SPELLING_FEATURE_COUNT
from .text_arabic import MARK_CLASSES
from .utils_formats import LSTM_ATTENTION, TAGGER

# "none", "fatha", ..., "shadda", "shadda+fatha", ...
_MARK_CLASS_NAMES = [
    "+".join(unicodedata.name(mark).removeprefix("ARABIC ").lower() for mark in marks) or "none"
    for marks in MARK_CLASSES
]
_AUTO_MODEL_NAMES = ("AutoModel", "AutoModelForTokenClassification")


class TaggerConfig(LetterGruConfig):
    """The configuration of `TaggerForDiacritization`. `LetterGruConfig` describes its fields."""

    model_type = TAGGER
    auto_model_names = _AUTO_MODEL_NAMES
    model_class_name = "TaggerForDiacritization"

    vocab_size: int = 49

    def get_label_names(self) -> list[str]:
        """See `WarraqConfig.get_label_names`."""
        return _MARK_CLASS_NAMES

    def get_feature_sizes(self) -> FeatureSizes:
        """See `LetterGruConfig.get_feature_sizes`."""
        return FeatureSizes(
            HINT_SLOT_COUNT, HINT_VOCAB_SIZE, SPELLING_FEATURE_COUNT, WORD_FEATURE_COUNT, word_id_count=2
        )


class LstmAttentionConfig(WarraqConfig):
    """The configuration of `LstmAttentionForDiacritization`.

    Args:
        vocab_size: The number of characters and marks, including the blank.
        embedding_size: The size of a token's embedding.
        hidden_size: The size of the decoder, and of the encoder's two directions together.
        encoder_layers: The number of bidirectional encoder layers.
        decoder_layers: The number of decoder layers.
        input_feeding: Feed each attention output to the next step, as Luong et al. do. Training then runs one step
            at a time, which is several times slower.
        alignment_loss_weight: The weight of a loss that supervises attention with the known alignment.
    """

    model_type = LSTM_ATTENTION
    auto_model_names = _AUTO_MODEL_NAMES
    model_class_name = "LstmAttentionForDiacritization"

    vocab_size: int = 49
    embedding_size: int = 64
    hidden_size: int = 320
    encoder_layers: int = 2
    decoder_layers: int = 2
    input_feeding: bool = False
    alignment_loss_weight: float = 0.0

    def get_label_names(self) -> list[str]:
        """See `WarraqConfig.get_label_names`."""
        return _MARK_CLASS_NAMES
