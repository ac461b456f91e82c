import json
import os
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from filelock import FileLock

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parent.parent
# These start first, so that no worker is left running one of them alone at the end.
SLOW_TEST_FILES = ("test_corpora.py", "test_distributed.py", "test_finetuning.py", "test_hub.py")


def pytest_configure(config):
    # Tests run in parallel processes, where the libraries' own threads would only compete for cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    os.environ["HF_HUB_OFFLINE"] = "1"
    os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
    # By default xdist schedules files by their number of tests, instead of in collection order.
    config.option.loadscopereorder = False


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.name not in SLOW_TEST_FILES)
    corpora_directory = os.environ.get("WARRAQ_CORPORA")
    if not (corpora_directory and Path(corpora_directory).is_dir()):
        for item in items:
            if item.get_closest_marker("corpora"):
                item.add_marker(pytest.mark.skip(reason="WARRAQ_CORPORA does not name a directory"))


def read_lines(file_name):
    return (DATA / file_name).read_text(encoding="utf-8").splitlines()


def load_cases(file_name):
    return [pytest.param(case, id=case["kind"]) for case in map(json.loads, read_lines(file_name))]


def write_json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="session")
def shared_directory(tmp_path_factory):
    """A temporary directory that all xdist workers of this session share."""
    base_directory = tmp_path_factory.getbasetemp()
    return base_directory.parent if "PYTEST_XDIST_WORKER" in os.environ else base_directory


@pytest.fixture(scope="session", autouse=True)
def datasets_cache(shared_directory):
    """Each session builds a corpus at most once. It starts empty, because the cache key does not cover the code."""
    import datasets

    directory = shared_directory / "datasets"
    os.environ["HF_DATASETS_CACHE"] = str(directory)
    datasets.config.HF_DATASETS_CACHE = directory
    datasets.config.DOWNLOADED_DATASETS_PATH = directory / "downloads"
    datasets.disable_progress_bars()


@pytest.fixture(scope="session")
def train_once(shared_directory):
    """Return a function that trains a recipe in the first worker that needs it. Tests must not modify the model."""

    def train_shared_model(name, recipe):
        # This import also registers the Auto classes, in the workers that do not train too.
        from warraq.training.run import train

        output_directory = shared_directory / name
        with FileLock(shared_directory / f"{name}.lock"):
            if not (output_directory / "model").exists():
                train(recipe, output_directory)
        return output_directory / "model"

    return train_shared_model


@pytest.fixture(scope="session")
def letter():
    return (ROOT / "examples" / "letter.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def rows():
    """A small parallel corpus with Hebrew quotations, in eight works."""
    from warraq.datasets_scripts.preprocessing.augmentation import apply_final_forms, strip_punctuation
    from warraq.modeling.text_letters import map_to_hebrew

    random = Random(0)
    rows = []
    for index in range(32):
        arabic = " ".join(random.sample(read_lines("arabic.txt"), 3))
        quotation = random.choice(read_lines("hebrew.txt")).split()
        readings = strip_punctuation(arabic).split()
        rows.append(
            {
                "work": f"work {index % 8}",
                "section": str(index),
                "words": apply_final_forms(map_to_hebrew(arabic)).split() + quotation,
                "arabic": readings + [""] * len(quotation),
                "hebrew": [False] * len(readings) + [True] * len(quotation),
                "form": "paper",
            }
        )
    return rows


@pytest.fixture(scope="session")
def rows_file(rows, tmp_path_factory):
    return write_json_lines(tmp_path_factory.mktemp("corpus") / "rows.jsonl", rows)


@pytest.fixture(scope="session")
def vocalised_file(tmp_path_factory):
    """Each line of vocalised.txt, once in each of the four folds."""
    rows = [{"work": "own", "text": line, "style": "full"} for line in read_lines("vocalised.txt") for _ in range(4)]
    return write_json_lines(tmp_path_factory.mktemp("vocalised") / "rows.jsonl", rows)


@pytest.fixture(scope="session")
def recipe_file(rows_file):
    """A recipe for a tiny model of the default architecture."""
    sources = f"[{{ dataset = '{rows_file}' }}]"
    path = rows_file.with_name("recipe.toml")
    path.write_text(f"""
        model = {{ embedding_size = 24, hidden_size = 32, context_size = 16, word_size = 24, output_size = 48 }}
        lexicon = {{ readings = {sources}, edition = {sources}, flagged = {sources}, hebrew = {sources} }}
        trainer = {{ warmup_steps = 5, disable_tqdm = true, use_cpu = true }}
        [[stages]]
        name = "only"
        steps = 150
        learning_rate = 2e-2
        optimizer = "muon"
        windows = 8
        window_words = 16
        sources = {sources}
    """)
    return path


@pytest.fixture(scope="session")
def tiny_model(recipe_file, train_once):
    from warraq.training.recipe import read_recipe

    return train_once("tiny", read_recipe(recipe_file))


@pytest.fixture(scope="session")
def tiny_paper_model(rows_file, train_once):
    """The recipe of Terner et al. with fewer units and steps, on the small corpus."""
    from warraq.training.recipe import Source, read_recipe

    recipe = read_recipe(ROOT / "recipes" / "terner2020" / "dropout.toml")
    letter_stage, word_stage = recipe.stages
    sources = [Source(str(rows_file), input_dropout=0.15)]
    recipe = replace(
        recipe,
        validation=[],
        calibration=[],
        model=recipe.model | {"hidden_size": 40, "num_hidden_layers": 1, "embedding_size": 24},
        trainer={"warmup_steps": 2, "disable_tqdm": True},
        stages=[
            replace(letter_stage, steps=20, windows=16, learning_rate=1e-2),
            replace(word_stage, steps=120, windows=6, learning_rate=1e-2, sources=sources),
        ],
    )
    return train_once("paper", recipe)


def build_tiny_diacritizer_recipe(file_name, rows_file, steps, **model_settings):
    """Return a shipped recipe with fewer units and steps, on the small corpus."""
    from warraq.training.recipe import LexiconRecipe, Source, Stage, read_recipe

    recipe = read_recipe(ROOT / "recipes" / file_name)
    sources = [Source(str(rows_file), retype=True)]
    stage = Stage("training", steps, 2e-2, sources, windows=8, window_words=8, optimizer="muon")
    return replace(
        recipe,
        validation=[],
        calibration=[],
        model=recipe.model | model_settings | {"cpu_quantization": None},
        lexicon=LexiconRecipe(sources, sources) if recipe.lexicon else None,
        word_embeddings=sources if recipe.word_embeddings else [],
        trainer={"warmup_steps": 5, "disable_tqdm": True},
        stages=[stage],
    )


@pytest.fixture(scope="session")
def tiny_tagger_recipe(vocalised_file):
    sizes = dict.fromkeys(["embedding_size", "hidden_size", "context_size", "word_size", "output_size"], 32)
    return build_tiny_diacritizer_recipe("diacritizer.toml", vocalised_file, 80, word_vocab_size=100, **sizes)


@pytest.fixture(scope="session")
def tiny_tagger(tiny_tagger_recipe, train_once):
    return train_once("tagger", tiny_tagger_recipe)


@pytest.fixture(scope="session")
def tiny_lstm_recipe(vocalised_file):
    recipe = build_tiny_diacritizer_recipe("lstm-attention.toml", vocalised_file, 240, hidden_size=64, dropout=0.0)
    return replace(recipe, processor={"chunk_words": 5})


@pytest.fixture(scope="session")
def tiny_lstm(tiny_lstm_recipe, train_once):
    return train_once("lstm", tiny_lstm_recipe)
