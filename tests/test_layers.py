"""A module imports only from its own layer and from lower layers."""

import ast
from importlib.util import resolve_name

import pytest
from conftest import ROOT

# From lowest to highest. A subpackage or module that is not listed is a feature, in the layer of `api`.
PACKAGE_LAYERS = [
    {"modeling"},
    {"datasets_scripts"},
    {"bible", "documents", "metrics"},
    {"inference", "pipelines"},
    {"api"},
    {"evaluation"},
    {"hub"},
    {"training"},
    {"finetuning"},
    {"server"},
    {"cli", "__main__"},
]
# The layers inside `modeling`, by the prefix of the file name.
MODELING_LAYERS = [
    {"utils"},
    {"text"},
    {"lexicon"},
    {"features"},
    {"decoding"},
    {"task"},
    {"configuration", "tokenization"},
    {"modeling"},
    {"processing"},
    {"pipeline"},
]
PACKAGE_DIRECTORIES = {
    "warraq": ROOT / "src" / "warraq",
    "warraq.datasets_scripts": ROOT / "datasets_scripts",
    "warraq.modeling": ROOT / "modeling",
}


def find_layer(name, layers):
    return next((index for index, names in enumerate(layers) if name in names), None)


def get_modeling_layer(module):
    layer = find_layer(module.split(".")[2].split("_")[0], MODELING_LAYERS)
    assert layer is not None, f"the name of {module} must start with the prefix of a layer"
    return layer


def get_package_layer(module):
    layer = find_layer(module.split(".")[1], PACKAGE_LAYERS)
    return find_layer("api", PACKAGE_LAYERS) if layer is None else layer


def iter_imported_names(source, package):
    """Yield the dotted name of everything that `source` imports, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def is_allowed_import(importer, imported):
    in_modeling = importer.startswith("warraq.modeling.")
    if imported.split(".")[0] in ("torch", "transformers") and in_modeling:
        return get_modeling_layer(importer) > find_layer("task", MODELING_LAYERS)
    if not imported.startswith("warraq.") or (imported == "warraq.__version__" and not in_modeling):
        return True
    if imported.startswith("warraq.modeling."):
        if in_modeling:
            return get_modeling_layer(imported) <= get_modeling_layer(importer)
        if importer.startswith("warraq.datasets_scripts."):
            return get_modeling_layer(imported) <= find_layer("text", MODELING_LAYERS)
    return get_package_layer(imported) <= get_package_layer(importer)


def test_layers_import_in_one_direction():
    violations = []
    for root_package, directory in PACKAGE_DIRECTORIES.items():
        for path in directory.rglob("*.py"):
            module = ".".join([root_package, *path.relative_to(directory).with_suffix("").parts])
            names = iter_imported_names(path.read_text(encoding="utf-8"), module.rpartition(".")[0])
            violations += [f"{module} imports {name}" for name in names if not is_allowed_import(module, name)]
    assert not violations, "\n".join(violations)


@pytest.mark.parametrize(
    ("importer", "statement"),
    [
        ("warraq.hub.models", "from ..training.run import train"),
        ("warraq.inference.runner", "def run():\n    from .. import search"),
        ("warraq.modeling.features_arabic", "from .decoding_glossary import Glossary"),
        ("warraq.modeling.task_base", "import torch"),
        ("warraq.modeling.pipeline_tasks", "from warraq.inference import runner"),
        ("warraq.datasets_scripts.kuzari", "from ..modeling.features_hebrew import MASK"),
    ],
)
def test_upward_import_is_detected(importer, statement):
    [name] = iter_imported_names(statement, importer.rpartition(".")[0])
    assert not is_allowed_import(importer, name)
