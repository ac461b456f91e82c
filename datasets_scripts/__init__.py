"""The corpora, as `datasets` builders."""

from datasets import Dataset, DatasetDict
from datasets.exceptions import DatasetGenerationError

from .amanat import Amanat
from .builder import CorpusBuilder
from .flagged import Flagged
from .guide import Guide
from .hebrew import Hebrew
from .kuzari import Kuzari
from .sources.files import compute_fingerprint, find_sources
from .synthetic import Synthetic
from .vocalised import Fadel, Prose, Qamus, Vocalised

BUILDERS: dict[str, type[CorpusBuilder]] = {
    "amanat": Amanat,
    "fadel": Fadel,
    "flagged": Flagged,
    "guide": Guide,
    "hebrew": Hebrew,
    "kuzari": Kuzari,
    "prose": Prose,
    "qamus": Qamus,
    "synthetic": Synthetic,
    "vocalised": Vocalised,
}


def load(name: str, split: str | None = None) -> Dataset | DatasetDict:
    """Build a corpus, or read it from the `datasets` cache if its source files are unchanged.

    Args:
        name: A key of `BUILDERS`, optionally with a config: "kuzari" or "kuzari/paper".
        split: The split to return. None returns all of them.

    Returns:
        A `Dataset` for one split, or a `DatasetDict`.

    Raises:
        ValueError: The corpus, config or split is unknown, or a source file differs from its checksum.
        OSError: A source file is missing, or cannot be downloaded.
    """
    corpus_name, _, config_name = name.partition("/")
    if corpus_name not in BUILDERS:
        raise ValueError(f"no corpus is called {corpus_name!r}; choose from {', '.join(BUILDERS)}")
    builder_class = BUILDERS[corpus_name]
    builder = builder_class(
        dataset_name=f"warraq_{corpus_name}",
        config_name=config_name or None,
        hash=compute_fingerprint(find_sources(*builder_class.SOURCES)),
    )
    try:
        builder.download_and_prepare()
    except DatasetGenerationError as error:
        # `datasets` replaces the message of an error in a builder with a generic one.
        if isinstance(error.__cause__, OSError | ValueError):
            raise error.__cause__ from None
        raise
    return builder.as_dataset(split=split)
