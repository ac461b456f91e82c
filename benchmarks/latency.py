"""Print the median wall and CPU seconds that a loaded system takes for one line of standard input.

python benchmarks/latency.py SYSTEM < text.txt
"""

import statistics
import sys
import time
from collections.abc import Callable

from peer import PEERS, load_peer
from timing import split_short_lines

_LINE_COUNT = 500


def load_system(name: str) -> Callable[[str], object]:
    """Load the peer, the function of the API or the pipeline task called `name`.

    Args:
        name: A member of `PEERS` or of `warraq.__all__`, or a pipeline task.

    Returns:
        A function that converts one line.
    """
    if name in PEERS:
        return load_peer(name)

    import warraq

    if name in warraq.__all__:
        return getattr(warraq, name)

    from transformers import pipeline

    import warraq.pipelines

    return pipeline(name)  # type: ignore[call-overload]


def main() -> None:
    """Run the benchmark that the command line selects, and print its results."""
    system = load_system(sys.argv[1])
    warmup_line, *lines = split_short_lines(sys.stdin.read())[: 1 + _LINE_COUNT]
    system(warmup_line)
    wall_times = []
    cpu_times = []
    for line in lines:
        wall_start = time.perf_counter()
        cpu_start = time.process_time()
        system(line)
        cpu_times.append(time.process_time() - cpu_start)
        wall_times.append(time.perf_counter() - wall_start)
    print(statistics.median(wall_times), statistics.median(cpu_times))


if __name__ == "__main__":
    main()
