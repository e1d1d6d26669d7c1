import codecs
from pathlib import Path

import meshio
import numpy as np
import pytest
import ufl
from scrambled import KINDS, dimension, scrambled

from sumfact import fem

MESHES = Path(__file__).parent / "meshes"
SQUARE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
# The volumes of the meshes, as Gmsh integrates them.
RINGS = {
    "triangle-4": 2.356197293966,
    "quadrilateral-4": 2.356197293965,
    "tetrahedron-4": 2.356029287,
    "hexahedron-2": 2.354360677734,
    "hexahedron-2-serendipity": 2.354360677734,
    "hexahedron-3": 2.356459594770,
}


def measures(mesh):
    return [fem.assemble(1 * measure) for measure in (mesh.dx("ring"), mesh.dx(78), mesh.ds("outer"), mesh.ds(77), mesh.ds("ring"))]


@pytest.mark.parametrize("name", RINGS)
def test_curved_cells_have_the_volume_that_gmsh_finds(name):
    mesh = fem.read_mesh(MESHES / f"ring-{name}.msh")
    assert fem.assemble(1 * mesh.dx(77)) == pytest.approx(RINGS[name], abs=2e-9)
    assert fem.assemble(1 * mesh.ds("outer")) == pytest.approx(np.pi, abs=2e-3)


@pytest.mark.parametrize("name", ["", "-old", "-old-binary", "-all-binary"])
def test_every_format_gives_the_same_groups(name):
    mesh = fem.read_mesh(MESHES / f"ring-triangle-4{name}.msh")
    assert mesh.num_cells == 4
    assert measures(mesh) == pytest.approx(np.pi * np.array([0.75, 0.75, 1, 1, 1.5]), rel=1e-5)


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
@pytest.mark.parametrize("name", ["", "-old"])
def test_a_file_that_an_editor_saved_gives_the_same_mesh(name, line_end, tmp_path, capfd):
    clean = MESHES / f"ring-triangle-4{name}.msh"
    saved = tmp_path / "mon maillage é.MSH"
    saved.write_bytes(codecs.BOM_UTF8 + clean.read_bytes().replace(b"\n", line_end).rstrip())
    assert measures(fem.read_mesh(saved)) == measures(fem.read_mesh(clean))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["", "-old", "-old-binary", "-all-binary"])
def test_a_file_that_is_cut_short_anywhere_is_refused(name, tmp_path):
    content = (MESHES / f"ring-triangle-4{name}.msh").read_bytes().rstrip()
    for length in [*range(15, len(content), 53), len(content) - 1]:
        (tmp_path / "cut.msh").write_bytes(content[:length])
        with pytest.raises(ValueError, match=r"cut\.msh.*cut short"):
            fem.read_mesh(tmp_path / "cut.msh")


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("", b"$Nodes\n9 45", b"$Nodes\n9 46", "announces 46 nodes, but has 45"),
        ("", b"4.1 0 8", b"4 0 8", "format 4:"),
        ("", b"$MeshFormat", b"solid", "not a Gmsh mesh"),
        ("-old", b"$Nodes\n45", b"$Nodes\n44", "damaged"),
        ("-old-binary", b"\n", b"\r\n", "line ends were converted"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(name, old, new, cause, tmp_path):
    (tmp_path / "bad.msh").write_bytes((MESHES / f"ring-triangle-4{name}.msh").read_bytes().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        fem.read_mesh(tmp_path / "bad.msh")


def test_other_formats_are_read_with_their_sets(tmp_path, capfd):
    cells = [("triangle", [[0, 1, 2], [0, 2, 3]])]
    meshio.write(tmp_path / "square.inp", meshio.Mesh(SQUARE, cells, cell_sets={"lower": [np.array([0])]}))
    mesh = fem.read_mesh(tmp_path / "square.inp")
    assert fem.assemble(ufl.SpatialCoordinate(mesh)[0] * mesh.dx("lower")) == pytest.approx(1 / 3)
    meshio.write_points_cells(tmp_path / "prism.vtu", np.eye(6, 3), [("wedge", [range(6)])])
    (tmp_path / "cut.vtu").write_bytes((tmp_path / "prism.vtu").read_bytes()[:300])
    for name, cause in (("prism.vtu", "kind 'wedge'"), ("cut.vtu", "cut short")):
        with pytest.raises(ValueError, match=cause):
            fem.read_mesh(tmp_path / name)
    with pytest.raises(FileNotFoundError):
        fem.read_mesh(tmp_path / "absent.msh")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_scrambled_cells_fill_the_box(kind, degree):
    mesh = scrambled(kind, 2, degree=degree)
    assert fem.assemble(1 * mesh.dx) == pytest.approx(1, abs=1e-13)
    assert fem.assemble(1 * mesh.ds) == pytest.approx(2 * dimension(kind), abs=1e-13)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [0, 1, 3, 2], [3, 2, 1, 0]])
def test_a_quadrilateral_may_go_round_or_count_a_grid(order):
    assert fem.assemble(1 * fem.Mesh(SQUARE, [order], "quadrilateral").dx) == pytest.approx(1)


def test_a_surface_in_space_has_its_area():
    mesh = fem.Mesh(np.column_stack([SQUARE, SQUARE[:, 0]]), [[0, 1, 2], [3, 2, 0]], "triangle")
    height = fem.Function(fem.functionspace(mesh, ("Lagrange", 1))).interpolate(lambda x: x[2])
    assert fem.assemble(ufl.dot(ufl.grad(height), ufl.grad(height)) * ufl.dx) == pytest.approx(np.sqrt(2) / 2)


def test_tangled_cells_are_named():
    fan = [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]
    cases = [
        ([*SQUARE, [0.5, 0]], fan, "triangle", r"cell 0, at \(0.5, 0\), is flat"),
        ([*SQUARE, [0.5, -0.3]], fan, "triangle", r"cell 0, at \(0.5, -0.1\), overlaps"),
        (SQUARE, [[0, 1, 2], [2, 1, 0]], "triangle", "listed twice"),
        ([[0, 0], [1, 0], [0.2, 0.2], [0, 1]], [[0, 1, 2, 3]], "quadrilateral", "cell 0.*folds"),
        ([*SQUARE, [0.5, 0], [0.5, 1]], [[0, 1, 2, 3], [1, 4, 5, 2]], "quadrilateral", "overlaps"),
        ([[0, 0], [1, 0], [0, 1], [0.5, 0.6], [0.5, 0.5], [0, 0.5]], [range(6)], "triangle", "folds"),
    ]
    for points, cells, kind, cause in cases:
        with pytest.raises(ValueError, match=f"tangled.*{cause}"):
            fem.Mesh(points, cells, kind)


def test_bad_arrays_are_named():
    cases = [
        (SQUARE.T, [[0, 1, 2]], "triangle", r"shape \(2, 4\)"),
        (SQUARE, [[1, 2, 4]], "triangle", "from 0 to 3, but has some from 1 to 4"),
        (SQUARE, [[0.0, 1, 2]], "triangle", "integers"),
        (SQUARE, [[0, 1, 2, 3]], "triangle", "cannot have 4 nodes"),
        (SQUARE, [[0, 1, 2]], "prism", "'prism' are not supported"),
        (SQUARE * [1, np.nan], [[0, 1, 2]], "triangle", "point 0 is .* not finite"),
    ]
    for points, cells, kind, cause in cases:
        with pytest.raises(ValueError, match=cause):
            fem.Mesh(points, cells, kind)


def test_groups_come_from_arrays_and_predicates():
    groups = {"cell_groups": {"lower": [1], 5: lambda x: x[1] > x[0]}, "facet_groups": {"boundary": [[1, 0]], "cut": [[0, 2]], 9: [[1, 3]]}}
    mesh = fem.Mesh(SQUARE, [[0, 2, 3], [0, 1, 2]], "triangle", **groups)
    assert mesh.by_group({"lower": 2, 5: 7}).x.array.tolist() == [[7, 2][cell] for cell in mesh.original_cell_index]
    assert mesh.by_group({"lower": (1, 2)}, default=(3, 4))([[0.9, 0.1], [0.1, 0.9]]).tolist() == [[1, 2], [3, 4]]
    assert fem.assemble(1 * mesh.ds("boundary")) == pytest.approx(1)
    assert fem.assemble(1 * mesh.ds(lambda x: x[0] > 0.5) + 1 * ufl.ds("boundary", domain=mesh) + 1 * mesh.ds) == pytest.approx(6)
    with pytest.raises(ValueError, match=r"leaves out 1 of 2 cells, in the groups 5, such as cell 0, at \(0.333333, 0.666667\)"):
        mesh.by_group({"lower": 2})
    with pytest.raises(ValueError, match=r"no group 'lowr' of cells.*cells: 'lower', 5; of facets: 'boundary', 'cut', 9"):
        mesh.dx("lowr")
    with pytest.raises(ValueError, match=r"holds on no boundary facets; the mesh spans \(0, 0\) to \(1, 1\)"):
        mesh.ds(lambda x: x[0] > 1)
    with pytest.raises(ValueError, match="join its conditions with &"):
        mesh.ds(lambda x: x[0] > 0 and x[1] > 0)
    with pytest.raises(TypeError, match="True or False"):
        mesh.ds(lambda x: x[0] - 1)
    with pytest.raises(NotImplementedError, match="'cut' has 1 interior facets"):
        mesh.ds("cut")
    with pytest.raises(ValueError, match="no part of any cell"):
        mesh.ds(9)


def test_neighbours_get_nearby_numbers():
    space = fem.functionspace(scrambled("triangle", 32), ("Lagrange", 1))
    matrix = fem.assemble(ufl.TrialFunction(space) * ufl.TestFunction(space) * ufl.dx).to_sparse().tocoo()
    assert np.median(abs(matrix.row - matrix.col)) < 10


@pytest.mark.parametrize("kind", KINDS)
def test_files_hold_expressions_at_their_full_degree(kind, tmp_path):
    mesh = scrambled(kind, 2)
    space = fem.functionspace(mesh, ("Lagrange", 3))
    u = fem.Function(space).interpolate(lambda x: x[0] ** 2 * x[1])
    fem.write(tmp_path / "u.vtu", u=u)
    shared = meshio.read(tmp_path / "u.vtu")
    assert len(shared.points) == space.num_dofs
    assert shared.point_data["u"] == pytest.approx(shared.points[:, 0] ** 2 * shared.points[:, 1], abs=1e-13)

    name = 'flux <"é" & more>'
    fem.write(tmp_path / "flux.vtu", u=u, **{name: -ufl.grad(u)})
    separate = meshio.read(tmp_path / "flux.vtu")
    x, y, _ = separate.points.T
    assert separate.point_data[name] == pytest.approx(np.column_stack([-2 * x * y, -x * x, 0 * x]), abs=1e-12)
    for ours, theirs in zip(separate.cells, shared.cells, strict=True):
        nodes = separate.points[ours.data]
        assert nodes == pytest.approx(shared.points[theirs.data], abs=1e-14)
        # VTK's first edge follows the vertices, and its cells are wound forward.
        num_vertices, ends = {
            "TRIANGLE": (3, [1, 2]),
            "QUADRILATERAL": (4, [1, 3]),
            "TETRAHEDRON": (4, [1, 2, 3]),
            "HEXAHEDRON": (8, [1, 3, 4]),
        }[ours.type.removeprefix("VTK_LAGRANGE_")]
        assert nodes[:, num_vertices] == pytest.approx((2 * nodes[:, 0] + nodes[:, 1]) / 3, abs=1e-14)
        assert np.linalg.det((nodes[:, ends] - nodes[:, :1])[:, :, : len(ends)]).min() > 0
