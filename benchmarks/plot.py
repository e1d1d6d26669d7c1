#!/usr/bin/env python3
"""plot.py OURS.tsv PEER.tsv OUT.png: bandwidth of BP1 to BP6 at 1e7 unknowns, against libCEED's and the H100's limit."""

import csv
import sys

import matplotlib.pyplot as plt

READ_LIMIT = 3174  # GB/s, measured on an H100 80GB HBM3
TITLES = {
    "bp1": "BP1: mass",
    "bp3": "BP3: Poisson",
    "bp5": "BP5: Poisson, collocated",
    "bp2": "BP2: mass, 3 components",
    "bp4": "BP4: Poisson, 3 components",
    "bp6": "BP6: collocated, 3 components",
}


def bandwidths(path: str, problem: str) -> dict[int, float]:
    with open(path) as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["problem"] == problem and int(row["dofs"]) > 5e6]
    return dict(sorted((int(row["order"]), float(row["GB/s"])) for row in rows))


def main(ours: str, peer: str, picture: str) -> None:
    figure, panels = plt.subplots(2, 3, figsize=(10, 5.6), sharex=True, sharey=True, layout="constrained")
    for panel, (problem, title) in zip(panels.flat, TITLES.items(), strict=True):
        panel.axhline(READ_LIMIT, color="black", linestyle="--", linewidth=1, label="memory limit")
        for label, path, color, marker in (("Sumfact", ours, "tab:blue", "o"), ("libCEED", peer, "tab:orange", "s")):
            points = bandwidths(path, problem)
            panel.plot(list(points), list(points.values()), color=color, marker=marker, label=label)
        panel.set(title=title, ylim=(0, 3400), xticks=range(1, 9))
        panel.grid(alpha=0.3)
    figure.supxlabel("polynomial order")
    figure.supylabel("GB/s of input, output and stored data")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=3, title="H100, 1e7 unknowns")
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
