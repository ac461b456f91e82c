"""Score the default diacritizer beside other tools, on the test splits.

python -m venv peers && peers/bin/pip install -r benchmarks/peers.txt
python benchmarks/accuracy.py peers/bin/python
"""

import argparse
import os
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

from peer import PEERS

from warraq import checkpoint_path
from warraq.evaluation import System, score_benchmark
from warraq.inference.runner import Runner

BENCHMARKS = ("fadel", "books", "qamus-marked")


def run_peer(python: str, name: str, texts: list[str], /, **_: Any) -> list[dict[str, str]]:
    """Vocalise `texts` with the peer `name`, in a subprocess of the interpreter `python`."""
    command = [python, str(Path(__file__).with_name("peer.py")), name]
    lines = "".join(text + "\n" for text in texts)
    output = subprocess.check_output(command, input=lines, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"})
    return [{"text": line} for line in output.split("\n")[:-1]]


def main() -> None:
    """Run the benchmark that the command line selects, and print its results."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="the interpreter that has the other tools")
    parser.add_argument("--systems", nargs="+", choices=["warraq", *PEERS], default=["warraq", *PEERS])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="score only every Nth line")
    parser.add_argument("--benchmarks", nargs="+", default=BENCHMARKS)
    parser.add_argument("--metrics", nargs="+", default=["der", "wer"])
    options = parser.parse_args()

    print(f"{' / '.join(options.metrics):<20}" + "".join(f"{name:>16}" for name in options.benchmarks))
    for name in options.systems:
        system: System = partial(run_peer, options.python, name)
        if name == "warraq":
            system = Runner(Path(checkpoint_path("diacritizer")))
        scores = [score_benchmark(system, benchmark, "test", options.every) for benchmark in options.benchmarks]
        cells = [" / ".join(f"{estimates[metric].value:.2f}" for metric in options.metrics) for estimates in scores]
        print(f"{name:<20}" + "".join(f"{cell:>16}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
