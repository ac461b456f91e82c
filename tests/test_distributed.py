"""Two real CPU processes, launched with the shipped config for several GPUs."""

import json
import os
import socket
import subprocess
import sys

import pytest
from accelerate.commands.config.config_args import load_config_from_file
from conftest import ROOT, write_json_lines

import warraq

CONFIG_DIRECTORY = ROOT / "recipes" / "accelerate"
PARALLEL_EXAMPLE = ROOT / "examples" / "parallel_corpus.py"
ARCHITECTURES = ["gru-ctc", "tagger", "lstm-attention"]
RECIPE_TEMPLATE = """
architecture = "{architecture}"
{settings}
trainer = {{ warmup_steps = 1, save_steps = 2, disable_tqdm = true, use_cpu = true, bf16 = true }}
[[stages]]
name = "only"
steps = 6
learning_rate = 1e-2
optimizer = "muon"
windows = 8
window_words = 8
sources = {sources}
"""


def launch_processes(*arguments):
    with socket.socket() as free_socket:
        free_socket.bind(("127.0.0.1", 0))
        port = free_socket.getsockname()[1]
    command = [sys.executable, "-m", "accelerate.commands.launch", "--config_file", CONFIG_DIRECTORY / "multi_gpu.yaml"]
    command += f"--num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port}".split()
    environment = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "CUDA_VISIBLE_DEVICES": ""}
    return subprocess.run(
        [*command, ROOT / "tests" / "distributed_run.py", *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def write_recipes(directory, rows_file, vocalised_file):
    pairs = f"[{{ dataset = '{rows_file}', retype = true }}]"
    vocalised = f"[{{ dataset = '{vocalised_file}', retype = true }}]"
    model = "model = { hidden_size = 16, context_size = 16, word_vocab_size = 100, dropout = 0.1 }"
    tables = ", ".join(f"{table} = {pairs}" for table in ("readings", "edition", "flagged", "hebrew"))
    for architecture, settings, sources in [
        ("gru-ctc", f"{model}\nlexicon = {{ {tables} }}", pairs),
        ("tagger", f"{model}\nlexicon = {{ readings = {vocalised}, edition = {vocalised} }}", vocalised),
        ("lstm-attention", "model = { hidden_size = 16 }", vocalised),
    ]:
        recipe = RECIPE_TEMPLATE.format(architecture=architecture, settings=settings, sources=sources)
        (directory / f"{architecture}.toml").write_text(recipe)
    (directory / "killed.toml").write_text((directory / "gru-ctc.toml").read_text())


@pytest.fixture(scope="module")
def corpus_file(letter, tmp_path_factory):
    rows = [{"text": line} for line in letter.splitlines()]
    return write_json_lines(tmp_path_factory.mktemp("parallel") / "input.jsonl", rows)


@pytest.fixture(scope="module")
def run_directory(rows_file, vocalised_file, corpus_file, tmp_path_factory):
    """All distributed work shares two launches, since each one imports torch three times."""
    directory = tmp_path_factory.mktemp("distributed")
    write_recipes(directory, rows_file, vocalised_file)
    killed = launch_processes(*(directory / f"{name}.toml" for name in [*ARCHITECTURES, "killed"]), "--kill-at", "3")
    assert "SIGKILL" in killed.stderr, killed.stderr[-3000:]
    # An incomplete checkpoint, as if the process had been killed while it was saving.
    (directory / "killed" / "only" / "checkpoint-4").mkdir()
    example = [PARALLEL_EXAMPLE, corpus_file, directory / "output.jsonl"]
    resumed = launch_processes(directory / "killed.toml", "--then", *example)
    assert resumed.returncode == 0, resumed.stderr[-3000:]
    return directory


def read_records(run_directory, run_name):
    return [json.loads((run_directory / f"{run_name}.{rank}.json").read_text()) for rank in (0, 1)]


def read_arabic_column(path):
    return [json.loads(line)["arabic"] for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_processes_get_disjoint_batches_and_equal_weights(run_directory, architecture):
    first, second = read_records(run_directory, architecture)
    assert first["world_size"] == second["world_size"] == 2
    assert len(first["batches"]) == len(second["batches"]) == 6
    assert set(first["batches"]).isdisjoint(second["batches"])
    assert first["weights"] == second["weights"]


def test_killed_run_resumes_to_identical_weights(run_directory):
    expected_records = read_records(run_directory, "gru-ctc")
    for resumed, expected in zip(read_records(run_directory, "killed"), expected_records, strict=True):
        assert resumed["batches"] == expected["batches"][2:]
        assert resumed["weights"] == expected["weights"]


def test_multi_node_config_is_valid():
    assert load_config_from_file(str(CONFIG_DIRECTORY / "multi_node.yaml")).num_machines == 2


def test_parallel_example_with_accelerate(run_directory, letter):
    assert read_arabic_column(run_directory / "output.jsonl") == warraq.transliterate(letter.splitlines())


def test_parallel_example_with_dataset_map(corpus_file, letter, tmp_path):
    output_path = tmp_path / "output.jsonl"
    subprocess.run([sys.executable, PARALLEL_EXAMPLE, corpus_file, output_path, "--workers", "2"], check=True)
    assert read_arabic_column(output_path) == warraq.transliterate(letter.splitlines())
