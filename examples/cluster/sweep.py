"""Runs `evt explore` on a Dask cluster, and prints its rows in the order that it would.

    python sweep.py story.evt --seeds 1..100000 --scheduler ADDRESS -- --ask 'arrested(bob)'
    python sweep.py clinic.evt --seeds 1..1000 --sweep doctors=4..7 -- --for 30d --details

Each worker needs evt. It needs none of the scenario's files, which are sent compiled.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from distributed import Client, Future


class EvtError(Exception):
    """What evt said when it could not do its job."""


def compiled(evt: str, scenario: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scenario.evtc")
        built = subprocess.run(
            [evt, "build", scenario, "-o", path], capture_output=True, check=False
        )
        if built.returncode != 0:
            raise EvtError(built.stderr.decode())
        return path.read_bytes()


def combinations(args: argparse.Namespace) -> list[list[str]]:
    """Gives the options for each combination. evt reads the values, and refuses any that is wrong."""
    if not args.sweep:
        return [[]]
    command = [args.evt, "explore", args.scenario, "--dry-run", "--seeds", "1..1", *args.options]
    command += ["--format", "jsonl", *(f"--sweep={factor}" for factor in args.sweep)]
    listed = subprocess.run(command, capture_output=True, check=False)
    if listed.returncode != 0:
        raise EvtError(listed.stderr.decode())
    lines = listed.stdout.splitlines()
    return [[f"--sweep={setting}" for setting in json.loads(line)] for line in lines]


def explore(evt: str, scenario: bytes, seeds: range, options: list[str]) -> tuple[bytes, bool]:
    """Gives the rows of some seeds, and whether any run ended in an error."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scenario.evtc")
        path.write_bytes(scenario)
        # Dask gives each of a worker's threads a task, so one job a task fills its cores.
        command = [evt, "explore", str(path), "--format", "jsonl", "--jobs", "1"]
        command += ["--seeds", f"{seeds[0]}..{seeds[-1]}", *options]
        result = subprocess.run(command, capture_output=True, check=False)
    if result.stdout.count(b"\n") != len(seeds):
        raise EvtError(result.stderr.decode() or f"evt ended with status {result.returncode}")
    return result.stdout, result.returncode != 0


def sweep(
    client: Client, scenario: bytes, swept: list[list[str]], args: argparse.Namespace
) -> Iterator[tuple[bytes, bool]]:
    """Keeps a few batches under way for each thread, so memory does not grow with the seeds."""
    # A task, unlike scattered data, is made again if its worker is lost.
    shared = client.submit(bytes, scenario)
    under_way: deque[Future] = deque()
    for combination in swept:
        options = [*combination, *args.options]
        for first in args.seeds[:: args.batch]:
            seeds = range(first, min(first + args.batch, args.seeds.stop))
            under_way.append(client.submit(explore, args.evt, shared, seeds, options))
            if len(under_way) > 4 * sum(client.nthreads().values()):
                yield under_way.popleft().result()
    while under_way:
        yield under_way.popleft().result()


def seed_range(text: str) -> range:
    ends = re.fullmatch(r"(\d+)\.\.(\d+)", text)
    if not ends or int(ends[1]) > int(ends[2]):
        raise argparse.ArgumentTypeError("write the first seed and the last, as in 1..1000")
    return range(int(ends[1]), int(ends[2]) + 1)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("write a whole number from 1 up")
    return int(text)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Runs `evt explore` on a Dask cluster.",
        epilog="What follows `--` goes to `evt explore`.",
    )
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--seeds", type=seed_range, required=True, metavar="A..B")
    parser.add_argument(
        "--sweep", action="append", metavar="NAME=VALUES", help="as for `evt explore`"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="without it, workers start here")
    parser.add_argument("--workers", type=count, default=2, help="how many to start here")
    parser.add_argument("--batch", type=count, default=100, help="seeds in one task")
    parser.add_argument("--evt", default="evt", help="the command, here and on the workers")
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    options = words[split + 1 :]
    if any(option.partition("=")[0] == "--sweep" for option in options):
        parser.error("give `--sweep` before `--`, so that its combinations are shared out")
    return parser.parse_args(words[:split], argparse.Namespace(options=options))


def connect(args: argparse.Namespace) -> Client:
    if args.scheduler:
        return Client(args.scheduler)
    return Client(
        n_workers=args.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )


def main() -> int:
    args, has_errors = arguments(), False
    try:
        scenario = compiled(args.evt, args.scenario)
        swept = combinations(args)
        if args.sweep:
            runs = len(swept) * (args.seeds.stop - args.seeds.start)
            print(f"note: the sweep is {runs} runs", file=sys.stderr)
        with connect(args) as client:
            for rows, has_error in sweep(client, scenario, swept, args):
                sys.stdout.buffer.write(rows)
                has_errors |= has_error
    except (EvtError, OSError) as error:
        sys.exit(str(error).rstrip())
    return int(has_errors)


if __name__ == "__main__":
    sys.exit(main())
