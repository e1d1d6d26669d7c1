"""Writes one small mesh in any of Gmsh's formats: formats.py FILE 2.2|4|4.1 [binary] [swapped] [narrow] [parametric] [unnamed]

The unit square has the cells "near" and "far", both in "all", and the faces "left" and "right". No entity has the tag of its group, and
the groups hold some entities with a minus sign. The nodes' tags are sparse and out of order. The top is a periodic copy of the bottom.
"""

import struct
import sys

path, version, *options = sys.argv[1:]
is_binary, is_parametric = "binary" in options, "parametric" in options
SIZE = "i" if "narrow" in options else "q"
TAG = SIZE if version == "4.1" else "i"
NAMES = [(1, 1, "left"), (1, 2, "right"), (2, 1, "near"), (2, 2, "far"), (2, 3, "all")]
POSITIONS = {(i, j): (i / 2, j / 3, 0.0) for i in range(3) for j in range(4)}
NODES = {place: 900 - 7 * number for number, place in enumerate(POSITIONS)}


def edge(i, j):
    return [NODES[i, j], NODES[i, j + 1]]


def column(i):
    return [edge(i + 1, j) + edge(i, j)[::-1] for j in range(3)]


# The dimension, the tag, the groups, the type of element and the elements.
ENTITIES = [
    (1, 2, [1], 1, [edge(0, 0)]),
    (1, 3, [-1], 1, [edge(0, 1), edge(0, 2)]),
    (1, 1, [2], 1, [edge(2, 0), edge(2, 1)]),
    (1, 4, [-2], 1, [edge(2, 2)]),
    (2, 2, [1, 3], 3, column(0)),
    (2, 1, [-3, 2], 3, column(1)),
]
pieces = []


def text(*words):
    pieces.append(" ".join(map(str, words)).encode() + b"\n")


def numbers(kinds, *values):
    if is_binary:
        pieces.append(struct.pack((">" if "swapped" in options else "<") + kinds, *values))
    else:
        text(*values)


def section(name, write):
    text(f"${name}")
    write()
    text("\n" * is_binary + f"$End{name}")


def heading():
    text(version, int(is_binary), struct.calcsize(SIZE))
    if is_binary:
        numbers("i", 1)


def names():
    text(len(NAMES))
    for dim, tag, name in NAMES:
        text(dim, tag, f'"{name}"')


def entities():
    numbers(4 * SIZE, 0, 4, 2, 0)
    for _, tag, groups, _, _ in ENTITIES:
        numbers(f"i6d{SIZE}{len(groups)}i{SIZE}", tag, 0, 0, 0, 1, 1, 0, len(groups), *groups, 0)


def counts(num_blocks, total):
    values = (num_blocks, total, 1, 900) if version == "4.1" else (num_blocks, total)
    numbers(len(values) * SIZE, *values)


def block(dim, tag, kind, count):
    numbers(f"3i{SIZE}", *((dim, tag) if version == "4.1" else (tag, dim)), kind, count)


def nodes():
    extra = (0.25, 0.75) * is_parametric
    if version == "2.2":
        text(len(NODES))
    else:
        counts(1, len(NODES))
        block(2, 1, int(is_parametric), len(NODES))
    if version == "4.1":
        numbers(len(NODES) * TAG, *NODES.values())
    for place, x in POSITIONS.items():
        tag, entity = (NODES[place],) * (version != "4.1"), (2, 1) * (is_parametric and version == "2.2")
        numbers(f"{len(tag)}i3d{len(entity)}i{len(extra)}d", *tag, *x, *entity, *extra)


def elements():
    counts(len(ENTITIES), sum(len(entity[-1]) for entity in ENTITIES))
    for dim, tag, _, kind, members in ENTITIES:
        block(dim, tag, kind, len(members))
        for member in members:
            numbers((1 + len(member)) * TAG, 1, *member)


def listed_elements():
    rows = [
        (kind, abs(group), tag, member[::-1] if group < 0 else member)
        for _, tag, groups, kind, members in ENTITIES
        for member in members
        for group in ([0] if "unnamed" in options else groups)
    ]
    text(len(rows))
    for number, (kind, group, tag, member) in enumerate(rows, 1):
        values = (kind, 1, 2, number, group, tag, *member) if is_binary else (number, kind, 2, group, tag, *member)
        numbers(f"{len(values)}i", *values)


def links():
    pairs = [NODES[i, j] for i in range(3) for j in (3, 0)]
    matrix = (1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1)
    if version == "2.2" or (version == "4" and not is_binary):
        text("1\n1 5 6\nAffine", *matrix, "\n3\n", *pairs)
    else:
        numbers(f"{TAG}3i{SIZE}16d{SIZE}6{TAG}", 1, 1, 5, 6, 16 if version == "4.1" else -1, *matrix, 3, *pairs)


section("MeshFormat", heading)
text("$Comments\nSaved with $Nodes in a comment\n$EndComments")
if "unnamed" not in options:
    section("PhysicalNames", names)
if version != "2.2":
    section("Entities", entities)
section("ParametricNodes" if is_parametric and version == "2.2" else "Nodes", nodes)
section("Elements", listed_elements if version == "2.2" else elements)
section("Periodic", links)
with open(path, "wb") as file:
    file.write(b"".join(pieces))
