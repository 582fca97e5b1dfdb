"""MEOS reads what `--tracks` writes, and gives the answers that evt gives."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pymeos import TGeomPoint, TsTzSet, pymeos_initialize
from shapely import box

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


@dataclass
class Case:
    scenario: str
    options: list[str]
    # The place that the scenario's cause `enters` watches.
    bounds: tuple[float, float, float, float]
    # Entities that are there throughout, so that a query can name them.
    watched: list[str]


CASES = [
    Case("yard.evt", ["--for", "1min"], (16, 6, 20, 10), ["ann", "crate"]),
    Case("relay.evt", ["--for", "4min"], (-3, -3, 3, 3), ["baton"]),
    Case(
        "crossing.evt",
        ["--for", "30s", "--seed", "3"],
        (8, 0, 12, 8),
        ["east[1]", "east[4]", "west[2]", "west[5]"],
    ),
]


def evt(*arguments: str) -> list[str]:
    command = [os.environ["EVT"], *arguments]
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True
    ).stdout.splitlines()


def ask(case: Case, questions: list[str]) -> list[Any]:
    return [json.loads(line) for line in evt("query", case.scenario, *case.options, *questions)]


def exported(case: Case) -> dict[str, list[Any]]:
    """Each entity's moving points, in order of time. The short horizon must cost them nothing."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tracks.json")
        evt("run", case.scenario, *case.options, "--keep", "10s", "--tracks", str(path))
        features = json.loads(path.read_text(encoding="utf-8"))["features"]
    tracks: dict[str, list[Any]] = {}
    for feature in features:
        point = TGeomPoint.from_mfjson(json.dumps(feature["temporalGeometry"]))
        tracks.setdefault(feature["properties"]["entity"], []).append(point)
    return tracks


def milliseconds(time: datetime) -> float:
    return (time - EPOCH) / MILLISECOND


def times_during(part: Any) -> Any:
    """They go as text, since pymeos drops the fractions of a second from a `datetime`."""
    start, step = part.start_timestamp(), 317 * MILLISECOND
    count = (part.end_timestamp() - start) // step
    return TsTzSet("{" + ", ".join(str(start + step * number) for number in range(count)) + "}")


class Agreement(unittest.TestCase):
    watched: list[tuple[Case, str, list[Any]]]

    @classmethod
    def setUpClass(cls) -> None:
        pymeos_initialize()
        cls.watched = []
        for case in CASES:
            tracks = exported(case)
            cls.watched += [(case, entity, tracks[entity]) for entity in case.watched]

    def test_positions(self) -> None:
        for case, entity, parts in self.watched:
            questions = []
            for part in parts:
                for instant in part.at(times_during(part)).instants():
                    time, spot = milliseconds(instant.timestamp()), instant.value()
                    where = f"({spot.x:.7f}, {spot.y:.7f})"
                    questions.append(f"distance({entity}.pos at {time:.0f}ms, {where}) / 1m")
            with self.subTest(entity):
                self.assertGreater(len(questions), 50)
                self.assertLessEqual(max(ask(case, questions)), 0.001)

    def test_lengths(self) -> None:
        for case, entity, parts in self.watched:
            [length] = ask(case, [f"travelled({entity}, 0s, now) / 1m"])
            with self.subTest(entity):
                self.assertGreater(length, 10)
                self.assertAlmostEqual(sum(part.length() for part in parts), length, delta=0.01)

    def test_entry_times(self) -> None:
        for case, entity, parts in self.watched:
            trace = evt("run", case.scenario, *case.options, "--format", "jsonl")
            firings = [line for line in map(json.loads, trace) if line.get("name") == "enters"]
            seen = [line["t"] for line in firings if entity in line["variables"].values()]
            inside = [part.at(box(*case.bounds)) for part in parts]
            spans = [span for stay in inside if stay is not None for span in stay.time().spans()]
            ends = {milliseconds(span.upper()) for span in spans}
            # A stay that goes on across a jump is one stay.
            entries = [time for span in spans if (time := milliseconds(span.lower())) not in ends]
            with self.subTest(entity):
                self.assertGreater(len(seen), 0)
                self.assertEqual(len(entries), len(seen))
                for entry, time in zip(entries, seen):
                    self.assertAlmostEqual(entry, time, delta=2)
