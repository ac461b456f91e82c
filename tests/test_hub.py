"""The real Hub client, against a double. It reads its endpoint on import, so it runs in subprocesses."""

import json
import os
import re
import subprocess
import sys
from threading import Thread

import pytest
from conftest import ROOT
from hub_double import READ_TOKEN, WRITE_TOKEN, Hub, Repository, format_commit_sha
from huggingface_hub import ModelCard
from test_stored_models import FORMAT_1, TASKS, read_recorded_texts

import warraq
from warraq.cli.main import main

SOURCE_TEXT, EXPECTED_TEXT = (texts[0] for texts in read_recorded_texts("gru-ctc"))
PUSHED_REPOSITORIES = ["USER/command", "USER/pipe-save", "USER/pipe-push", "USER/parts-save", "USER/parts-push"]


@pytest.fixture(scope="module")
def hub():
    with Hub() as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        yield hub
        hub.shutdown()


@pytest.fixture(scope="module")
def run_python(hub, tmp_path_factory):
    """Run code that reaches only the double, with an empty cache. Return its `result` and its standard error."""

    def run_python(code):
        directory = tmp_path_factory.mktemp("client")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
            "HF_ENDPOINT": hub.url,
            "HF_HOME": str(directory / "home"),
            "HF_TOKEN": WRITE_TOKEN,
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_XET": "1",
            "HF_UPDATE_DOWNLOAD_COUNTS": "0",
            "NO_PROXY": "127.0.0.1",
        }
        command = [sys.executable, "-c", f"import json, os, sys\n{code}\nprint(json.dumps(result))"]
        process = subprocess.run(command, env=environment, cwd=directory, capture_output=True, text=True, input="")
        assert process.returncode == 0, process.stderr[-3000:]
        return json.loads(process.stdout.splitlines()[-1]), process.stderr

    return run_python


@pytest.fixture(scope="module")
def with_package(run_python, hub):
    """Push in every way, load again, and provoke each refusal, all in one process."""
    hub.repositories["USER/command"] = Repository(True, [{"old_module.py": b"", "notes.txt": b"kept"}])
    return run_python(f"""
import warraq, warraq.pipelines
from transformers import pipeline
from warraq.cli.main import main

def publish(name, *arguments):
    return main(["publish", "model", {str(FORMAT_1)!r} + "/" + name, *arguments])

assert publish("gru-ctc", "USER/command") == publish("tagger", "USER/tagger") == 0
pipe = pipeline("transliteration", model={str(FORMAT_1 / "gru-ctc")!r})
pipe.save_pretrained("pipe", push_to_hub=True, repo_id="USER/pipe-save", private=True)
pipe.push_to_hub("USER/pipe-push", private=True)
for part in (pipe.model, pipe.processor):
    part.save_pretrained("parts", push_to_hub=True, repo_id="USER/parts-save", private=True)
    part.push_to_hub("USER/parts-push", private=True)

statuses = [publish("lstm-attention", "USER/lstm-attention", "--public"), publish("tagger", "USER/lstm-attention")]
os.environ["HF_TOKEN"] = {READ_TOKEN!r}
statuses.append(publish("tagger", "USER/command"))
api_text = warraq.transliterate({SOURCE_TEXT!r}, model="USER/pipe-push")
texts = [pipeline(model=name)({SOURCE_TEXT!r})["text"] for name in {PUSHED_REPOSITORIES}]
os.environ["HF_TOKEN"] = "hf_invalid"
statuses.append(publish("tagger", "USER/other"))
del os.environ["HF_TOKEN"]
statuses.append(publish("tagger", "USER/other"))
try:
    warraq.diacritize("", model="USER/tagger")
except FileNotFoundError:
    statuses.append("private")
token_text = pipeline("transliteration", model="USER/pipe-save", token={READ_TOKEN!r})({SOURCE_TEXT!r})["text"]
result = dict(texts=[api_text, token_text, *texts], statuses=statuses)""")


def test_every_push_loads_with_the_package_and_without_a_task(with_package, hub):
    result, _ = with_package
    assert result["texts"] == [EXPECTED_TEXT] * 7
    for name in PUSHED_REPOSITORIES:
        files = hub.repositories[name].commits[-1]
        assert hub.repositories[name].private
        assert set(json.loads(files["config.json"])["checksums"]) == {"model.safetensors"}
        assert set(json.loads(files["processor_config.json"])["checksums"]) == {"lexicon.npz"}


def test_publishing_again_removes_only_model_files(with_package, hub):
    files = hub.repositories["USER/command"].commits[-1]
    assert "old_module.py" not in files
    assert files["notes.txt"] == b"kept"


def test_refusals_are_explained_before_any_upload(with_package, hub):
    result, messages = with_package
    assert result["statuses"] == [0, 1, 1, 1, 1, "private"]
    causes = ["exists and is public", "refused to write to USER/command (403)", "(401)", "hf auth login"]
    assert all(cause in line for cause, line in zip(causes, re.findall("warraq: .*", messages), strict=True))
    assert len(hub.repositories["USER/lstm-attention"].commits) == len(hub.repositories["USER/command"].commits) == 2
    assert "USER/other" not in hub.repositories


def test_remote_code_loads_saves_and_loads_again(with_package, run_python):
    names = ["tagger", "lstm-attention"]
    arabic = read_recorded_texts("tagger")[0][0]
    result, _ = run_python(f"""
sys.modules["warraq"] = None
from transformers import AutoModelForCTC, AutoProcessor, AutoTokenizer, pipeline

remote = dict(trust_remote_code=True, token=os.environ.pop("HF_TOKEN"))
pipe = pipeline(model="USER/parts-push", **remote)
pipe.save_pretrained("pipe")
for auto_class in (AutoModelForCTC, AutoProcessor):
    auto_class.from_pretrained("pipe", **remote).save_pretrained("parts")
result = [pipe({SOURCE_TEXT!r})["text"], pipeline(model="parts", **remote)({SOURCE_TEXT!r})["text"]]
tokenizer = AutoTokenizer.from_pretrained("parts", **remote)
result.append(tokenizer.decode(tokenizer("מלך")["input_ids"]))
for name in {names}:
    pipe = pipeline("diacritization", model="USER/" + name, **remote)
    pipe.save_pretrained(name)
    result.append(pipe({arabic!r})["text"])""")
    assert result == [EXPECTED_TEXT, EXPECTED_TEXT, "מלך", *(read_recorded_texts(name)[1][0] for name in names)]


def test_every_checkpoint_that_training_pushes_loads(run_python, hub, recipe_file, tmp_path):
    recipe = recipe_file.read_text().replace("steps = 150", "steps = 4").replace("use_cpu", "save_steps = 2, use_cpu")
    (tmp_path / "recipe.toml").write_text(recipe)
    revisions = [format_commit_sha(index) for index in (1, 2, 3)]
    result, _ = run_python(f"""
import runpy
sys.argv = ["train.py", {str(tmp_path / "recipe.toml")!r}, "--push-to-hub", "USER/run"]
runpy.run_path({str(ROOT / "train.py")!r}, run_name="__main__")
from transformers import pipeline
pipes = [pipeline("transliteration", model="USER/run", revision=revision) for revision in {revisions}]
result = [bool(pipe.processor.lexicon) and pipe("1 קאל")["text"][:2] for pipe in pipes]""")
    commits = hub.repositories["USER/run"].commits
    assert result == ["1 "] * 3
    assert len({commit["model.safetensors"] for commit in commits[1:]}) == 2
    assert "rows.jsonl" not in commits[-1]["README.md"].decode()


def test_dry_run_writes_a_card_with_results_and_credits(tmp_path):
    assert main(["publish", "model", "transliterator", "USER/x", "--dry-run", str(tmp_path)]) == 0
    card = ModelCard.load(tmp_path / "README.md")
    results = json.loads((tmp_path / "provenance.json").read_bytes())["results"]
    assert card.data.pipeline_tag == TASKS["gru-ctc"]
    assert sorted([row.dataset_name, row.metric_type, row.metric_value] for row in card.data.eval_results) == sorted(
        results
    )
    assert "| {} | {} | {} |".format(*results[0]) in card.text
    assert "Bashir" in card.text
    assert warraq.transliterate("וצל כתאבך", model=tmp_path) == "وصل كتابك"


@pytest.mark.parametrize("name", ["USER/<b>x</b>", 'USER/x")', "USER/x\n", "a/b/c", ""])
@pytest.mark.parametrize("kind", [["model", str(FORMAT_1 / "tagger")], ["datasets"]])
def test_invalid_repository_name_is_rejected(kind, name, tmp_path, capsys):
    assert main(["publish", *kind, name, "--dry-run", str(tmp_path)]) == 1
    assert "invalid repository name" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_unlicensed_text_is_not_made_public_by_default(capsys, tmp_path):
    assert main(["publish", "datasets", "USER/x", "fadel", "kuzari", "--public", "--dry-run", str(tmp_path)]) == 1
    assert "no licence is stated for text in kuzari; " in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.corpora
def test_corpora_load_from_the_hub(run_python, hub):
    hub.repositories["USER/corpora"] = Repository(True, [{"kuzari/obsolete.parquet": b""}])
    result, _ = run_python(f"""
import datasets
datasets.config.USE_PARQUET_EXPORT = False
datasets.config.HF_DATASETS_CACHE = {os.environ["HF_DATASETS_CACHE"]!r}
from warraq.cli.main import main
from warraq.datasets_scripts import load
os.environ["WARRAQ_CORPORA"] = {os.path.realpath(os.environ["WARRAQ_CORPORA"])!r}
assert not any(main(["publish", "datasets", "USER/corpora", name]) for name in ("kuzari", "fadel"))
kuzari = datasets.load_dataset("USER/corpora", "kuzari")
streamed = datasets.load_dataset("USER/corpora", "fadel", split="test", streaming=True)
result = [sorted(kuzari), list(kuzari["test"]) == list(load("kuzari", "test"))]
result.append(list(streamed) == list(load("fadel", "test")))""")
    assert result == [["test", "train", "validation"], True, True]
    assert "kuzari/obsolete.parquet" not in hub.repositories["USER/corpora"].commits[-1]
