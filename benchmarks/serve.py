"""Compare `warraq serve` on loopback with the loaded API, one line per call. It takes about five minutes.

python benchmarks/texts.py texts
python benchmarks/serve.py texts
"""

import argparse
import asyncio
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import aiohttp
import psutil

import warraq

COMMANDS = ("transliterate", "diacritize")
CLIENT_COUNT = 8
WORDS_PER_LINE = 10
ROUND_COUNT = 10
BYTES_PER_MB = 1e6


def split_lines(text: str, line_count: int) -> list[str]:
    """Return `line_count` lines of equally many words, repeating `text` if it is too short.

    Args:
        text: The source of the words.
        line_count: The number of lines.

    Returns:
        Lines of `WORDS_PER_LINE` words.
    """
    words = cycle(text.split())
    return [" ".join(islice(words, WORDS_PER_LINE)) for _ in range(line_count)]


@contextmanager
def start_server() -> Iterator[tuple[str, psutil.Process]]:
    """Yield the URL and the process of a new server."""
    command = [sys.executable, "-m", "warraq", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            [url] = re.findall(r"http://\S+", process.stdout.readline())
            yield url, psutil.Process(process.pid)
        finally:
            process.terminate()


async def post_text(session: aiohttp.ClientSession, url: str, text: str) -> str | None:
    """Return the server's result for `text`, or None for an error status.

    Args:
        session: The client's HTTP session.
        url: The URL of the endpoint.
        text: The text to convert.

    Returns:
        The response's `text`, or None.
    """
    async with session.post(url, json={"text": text}) as response:
        return (await response.json())["text"] if response.ok else None


async def send_lines(url: str, lines: list[str]) -> list[str | None]:
    """Send each line in its own request. Each client waits for a response before its next request.

    Args:
        url: The URL of the endpoint.
        lines: The texts to convert.

    Returns:
        The result of `post_text` for each line, in order.
    """
    results: list[str | None] = [None] * len(lines)
    remaining = enumerate(lines)

    async def run_client() -> None:
        async with aiohttp.ClientSession() as session:
            for index, line in remaining:
                results[index] = await post_text(session, url, line)

    await asyncio.gather(*(run_client() for _ in range(CLIENT_COUNT)))
    return results


async def measure_latency_during_long_job(url: str, long_text: str, lines: list[str]) -> float:
    """Return the median seconds for one line, while the server converts `long_text`.

    Args:
        url: The URL of the endpoint.
        long_text: The text of the concurrent long request.
        lines: The texts of the timed requests.

    Returns:
        The median wall time of a request.
    """
    latencies = []
    async with aiohttp.ClientSession() as session:
        long_job = asyncio.create_task(post_text(session, url, long_text))
        for line in cycle(lines):
            start = time.perf_counter()
            await post_text(session, url, line)
            latencies.append(time.perf_counter() - start)
            if long_job.done():
                break
    return statistics.median(latencies)


def run_benchmark(command: str, text: str, request_count: int) -> None:
    """Print one row of the table. The API and the server take turns, so that both meet the same load.

    Args:
        command: The name of the API function and of its endpoint.
        text: The source of the lines.
        request_count: The number of lines to send.
    """
    convert = getattr(warraq, command)
    lines = split_lines(text, request_count)
    api_seconds = 0.0
    server_seconds = 0.0
    error_count = 0
    memory_sizes = []
    with start_server() as (base_url, server):
        url = f"{base_url}v1/{command}"
        convert(lines[-1])
        asyncio.run(send_lines(url, lines[-1:]))
        initial_api_cpu = time.process_time()
        initial_server_cpu = sum(server.cpu_times()[:2])
        client_cpu = 0.0
        round_size = request_count // ROUND_COUNT
        for offset in range(0, round_size * ROUND_COUNT, round_size):
            round_lines = lines[offset : offset + round_size]
            start = time.perf_counter()
            expected = [convert(line) for line in round_lines]
            api_seconds += time.perf_counter() - start

            start, start_cpu = time.perf_counter(), time.process_time()
            results = asyncio.run(send_lines(url, round_lines))
            server_seconds += time.perf_counter() - start
            client_cpu += time.process_time() - start_cpu
            error_count += sum(result != reference for result, reference in zip(results, expected, strict=True))
            memory_sizes.append(server.memory_info().rss / BYTES_PER_MB)
        api_cpu = time.process_time() - initial_api_cpu - client_cpu
        server_cpu = sum(server.cpu_times()[:2]) - initial_server_cpu
        latency = asyncio.run(measure_latency_during_long_job(url, text, lines))

    cells = [
        command,
        f"{request_count / api_seconds:.0f}",
        f"{request_count / server_seconds:.0f}",
        f"{api_seconds / server_seconds:.0%}",
        f"{1000 * api_cpu / request_count:.2f}, {1000 * server_cpu / request_count:.2f}",
        str(error_count),
        ", ".join(f"{size:.0f}" for size in memory_sizes),
        f"{1000 * latency:.0f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, help="the output directory of texts.py")
    parser.add_argument("--requests", type=int, default=20_000, help="their number (default: %(default)s)")
    parser.add_argument("--command", choices=COMMANDS, default=COMMANDS[0], help="the endpoint (default: %(default)s)")
    arguments = parser.parse_args()
    headings = [
        "Endpoint",
        "API, lines/s",
        "Server, lines/s",
        "Server / API",
        "CPU ms per line: API, server",
        "Errors",
        "Server's MB after each tenth",
        "ms per line during a 1 MB job",
    ]
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    text_name = "literary.txt" if arguments.command == "transliterate" else "arabic.txt"
    benchmark_text = (arguments.directory / text_name).read_text(encoding="utf-8")
    run_benchmark(arguments.command, benchmark_text, arguments.requests)
