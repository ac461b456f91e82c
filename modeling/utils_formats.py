"""The names of the tasks and model types, and the version of the checkpoint format."""

# Increment this, and add a migration, when a stored model would no longer load or give the same output.
FORMAT_VERSION = 2

GRU_CTC = "warraq_gru_ctc"
TAGGER = "warraq_tagger"
LSTM_ATTENTION = "warraq_lstm_attention"

TRANSLITERATION = "transliteration"
DIACRITIZATION = "diacritization"
TASKS = {GRU_CTC: TRANSLITERATION, TAGGER: DIACRITIZATION, LSTM_ATTENTION: DIACRITIZATION}


def check_format(version: int) -> None:
    """Raise ValueError unless this release reads checkpoints of format `version`.

    Args:
        version: The checkpoint's format version.
    """
    if not 1 <= version <= FORMAT_VERSION:
        raise ValueError(
            f"this model has format {version}, and this Warraq reads up to {FORMAT_VERSION}: upgrade Warraq"
        )


def check_task(model_type: str, task: str) -> None:
    """Raise ValueError unless a model of `model_type` performs `task`.

    Args:
        model_type: The `model_type` of a checkpoint's config.
        task: The name of the requested task.
    """
    if TASKS.get(model_type) != task:
        raise ValueError(f"a model of type {model_type} cannot do {task}")
