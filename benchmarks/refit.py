#!/usr/bin/env python3
"""Refits the numbers behind the default GPU schedules to the device at hand, and rewrites them in fit.c.

Each number in turn is tried lower and higher. The rows of the two benchmarks whose schedules then change are timed, and the new value is
kept if they gain in the mean and none loses much. Run it from the root of the checkout, with nothing else on the device."""

import argparse
import csv
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

FIT = Path("backends/gpu/fused/schedule/fit.c")
NUMBER = re.compile(r"^ +\.(\w+) += (\d+),$", re.MULTILINE)
BUILD = "build/refit"
# The rows of each benchmark. Schedules are listed on small meshes, just large enough for stored data to become compact.
PROBLEMS = {
    "bakeoff": dict.fromkeys(["bp1", "bp2", "bp3", "bp4", "bp5", "bp6", "geom"], 8) | dict.fromkeys(["solid", "tet", "curl"], 4),
    "workloads": dict.fromkeys("hexmass hexpoisson hexsolid boxpoisson tetpoisson tetsolid fluid stokes maxwell transfer".split(), 4),
}
LISTING_SIZE = "5e4"
# Factors on a row's speed: what the mean must reach, and what no row may fall below.
LEAST_GAIN, WORST_LOSS = 1.02, 0.97


class Row(NamedTuple):
    program: str
    problem: str
    order: int


class Sweep:
    def __init__(self, resource: str, size: str, rows: list[Row]) -> None:
        self.resource, self.size, self.rows = resource, size, rows
        self.times: dict[tuple[Row, str], float] = {}

    def run(self, row: Row, size: str, **variables: str) -> str:
        command = [f"{BUILD}/{row.program}", self.resource, row.problem, f"{row.order}-{row.order}", size]
        return subprocess.run(
            command, env=os.environ | {"SUMFACT_TUNE": "0"} | variables, check=True, capture_output=True, text=True
        ).stdout

    def schedules(self, source: str) -> dict[Row, str]:
        """Builds the library with this table, and gives the schedule of the operator that each row times."""
        FIT.write_text(source)
        subprocess.run(["make", "-s", f"BUILD={BUILD}", *{f"{BUILD}/{row.program}" for row in self.rows}], check=True)
        return {row: re.findall(r"^Schedule of .*$", self.run(row, LISTING_SIZE, CEED_DEBUG="1"), re.MULTILINE)[-1] for row in self.rows}

    def time(self, row: Row, schedule: str) -> float:
        """Unless the time is known, the library must have been built to give this schedule."""
        if (row, schedule) not in self.times:
            self.times[row, schedule] = float(next(csv.DictReader(self.run(row, self.size).splitlines(), delimiter="\t"))["ms"])
        return self.times[row, schedule]


def variants(source: str, name: str) -> Iterator[tuple[int, str]]:
    match = next(match for match in NUMBER.finditer(source) if match[1] == name)
    value = int(match[2])
    for other in sorted({max(1, value // 2), max(1, value * 3 // 4), value * 3 // 2, value * 2} - {value}):
        yield other, source[: match.start(2)] + str(other) + source[match.end(2) :]


def refit(sweep: Sweep, names: list[str]) -> None:
    source = FIT.read_text()
    try:
        current = sweep.schedules(source)
        for row, schedule in current.items():
            sweep.time(row, schedule)
        for name in names:
            for value, variant in variants(source, name):
                trial = sweep.schedules(variant)
                gains = [sweep.time(row, current[row]) / sweep.time(row, trial[row]) for row in trial if trial[row] != current[row]] or [
                    1.0
                ]
                is_kept = geometric_mean(gains) >= LEAST_GAIN and min(gains) >= WORST_LOSS
                print(f"{name} = {value}: mean {geometric_mean(gains):.3f}, worst {min(gains):.3f}{', kept' * is_kept}", flush=True)
                if is_kept:
                    source, current = variant, trial
    finally:
        FIT.write_text(source)


def main() -> None:
    known = [match[1] for match in NUMBER.finditer(FIT.read_text())]
    problems = [problem for table in PROBLEMS.values() for problem in table]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("resource")
    parser.add_argument("--numbers", nargs="+", choices=known, default=known, metavar="NAME", help="members of Fit; by default all")
    parser.add_argument("--problems", nargs="+", choices=problems, default=problems, metavar="NAME", help="by default all")
    parser.add_argument("--orders", nargs="+", type=int, default=range(1, 9))
    parser.add_argument("--size", default="1e7", help="the unknowns of a timed row")
    options = parser.parse_args()
    rows = [
        Row(program, problem, order)
        for program, table in PROBLEMS.items()
        for problem, highest in table.items()
        for order in options.orders
        if problem in options.problems and order <= highest
    ]
    refit(Sweep(options.resource, options.size, rows), options.numbers)


if __name__ == "__main__":
    main()
