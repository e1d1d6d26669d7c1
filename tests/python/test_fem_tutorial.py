"""Runs the programs of the tutorial and of the README, and checks their answers against exact ones or scikit-fem's."""

import functools
import itertools
import re
import shutil
from pathlib import Path

import meshio
import numpy as np
import pytest
import skfem
from scipy.integrate import solve_bvp
from scipy.optimize import brentq
from skfem.helpers import ddot, div, dot, grad
from skfem.models.elasticity import lame_parameters, linear_elasticity

from sumfact import fem

ROOT = Path(__file__).parents[2]
MESHES = ROOT / "examples/meshes"
NUMBER = r"-?\d+\.\d+(?:e-?\d+)?"


def block(text, language):
    return text.split(f"```{language}\n")[1].split("```")[0]


def chapter(title):
    return (ROOT / "docs/tutorial.md").read_text(encoding="utf-8").split(f"\n## {title}\n")[1].split("\n## ")[0]


@pytest.fixture(autouse=True)
def beside_the_meshes(tmp_path, monkeypatch):
    for path in MESHES.glob("*.msh"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def run_chapter(title):
        """The program's variables. It must print what the page says, and draw the picture that the page shows."""
        text, variables = chapter(title), {}
        exec(block(text, "python"), variables)
        printed, promised = capsys.readouterr().out, block(text, "text")
        assert re.sub(NUMBER, "", printed) == re.sub(NUMBER, "", promised)
        assert np.array(re.findall(NUMBER, printed), float) == pytest.approx(np.array(re.findall(NUMBER, promised), float), rel=1e-3)
        (picture,) = re.findall(r"images/tutorial/(\w+\.png)", text)
        assert Path(picture).read_bytes().startswith(b"\x89PNG")
        assert (ROOT / "docs/images/tutorial" / picture).exists()
        return variables

    return run_chapter


@functools.cache
def their_mesh(name):
    return skfem.Mesh.load(MESHES / name)


def on_hole(x):
    return np.hypot(x[0] - 0.55, x[1] - 0.5) < 0.201


def test_heat_agrees_with_scikit_fem(run):
    ours = run("Heat in a plate")
    mesh = their_mesh("plate.msh")
    basis = skfem.Basis(mesh, skfem.ElementTriP2())
    conduction = skfem.BilinearForm(lambda u, v, _: dot(grad(u), grad(v)))
    matrix = sum(k * conduction.assemble(basis.with_elements(group)) for group, k in (("steel", 50), ("copper", 400)))
    load = skfem.LinearForm(lambda v, _: 5000 * v).assemble(basis.boundary(mesh.facets_satisfying(on_hole, boundaries_only=True)))
    theirs = skfem.solve(*skfem.condense(matrix, load, x=basis.zeros() + 20, D=basis.get_dofs(lambda x: np.isclose(x[0], 2))))
    vertices = basis.nodal_dofs[0]
    assert ours["u"](basis.doflocs[:, vertices].T) == pytest.approx(theirs[vertices], rel=2e-4)
    assert ours["solution"].reaction("right") == pytest.approx(-load.sum(), rel=1e-7)


def test_the_readme_has_the_first_program():
    program, variables = block((ROOT / "README.md").read_text(encoding="utf-8"), "python"), {}
    exec(program, variables)
    assert f"{variables['u']([0, 0.5]):.2f} C" in block(chapter("Heat in a plate"), "text")
    assert set(meshio.read("plate.vtu").point_data) == {"u", "flux"}


def test_the_fin_agrees_with_its_series(run):
    ours = run("A cooling fin")
    half, length, biot = 0.01, 0.1, 200 * 0.01 / 50
    roots = np.array([brentq(lambda z: z * np.sin(z) - biot * np.cos(z), n * np.pi, (n + 0.5) * np.pi) for n in range(20)])
    amplitudes = 80 * 4 * np.sin(roots) / (2 * roots + np.sin(2 * roots))
    rates = roots / half
    heat = 2 * 50 * np.sum(amplitudes * np.sin(roots) * np.tanh(rates * length))
    flux = 50 * np.sum(amplitudes * rates * np.sinh(rates * length / 2) / np.cosh(rates * length))
    assert ours["solution"].reaction(ours["root"]) == pytest.approx(heat, rel=1e-5)
    assert ours["flux"]([0.05, 0]) == pytest.approx([flux, 0], abs=1e-4 * flux)


def test_the_bracket_agrees_with_scikit_fem(run):
    ours = run("A loaded bracket")
    mesh = their_mesh("bracket.msh")
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTetP2()))
    bore = mesh.facets_satisfying(lambda x: np.hypot(x[0] - 62, x[1] - 15) < 8.01, boundaries_only=True)
    load = skfem.LinearForm(lambda v, _: -2 * v[2]).assemble(basis.boundary(bore))
    matrix = linear_elasticity(*lame_parameters(70e3, 0.33)).assemble(basis)
    theirs = skfem.solve(*skfem.condense(matrix, load, D=basis.get_dofs(lambda x: np.isclose(x[0], 0))))
    assert ours["u"](basis.doflocs[:, basis.nodal_dofs[0]].T) == pytest.approx(theirs[basis.nodal_dofs.T], abs=1e-5)
    assert ours["solution"].reaction("wall") == pytest.approx([0, 0, 2 * 2 * np.pi * 8 * 8], abs=0.1)


def test_the_beam_follows_the_elastica(run):
    ours = run("A rubber beam")
    young = 2.6
    load = 0.001 / (young / 12)
    arc = np.linspace(0, 20, 50)
    # The angle, its derivative, and the two coordinates, along the rod.
    rod = solve_bvp(
        lambda _, y: [y[1], -load * np.cos(y[0]), np.cos(y[0]), -np.sin(y[0])],
        lambda start, end: [start[0], end[1], start[2], start[3]],
        arc,
        np.zeros((4, len(arc))),
        tol=1e-6,
    )
    assert ours["u"]([20, 0.5, 0.5]) == pytest.approx([rod.y[2, -1] - 20, 0, rod.y[3, -1]], abs=0.01 * 20 / 2)


def test_the_spot_has_the_error_of_its_time_step(run):
    fine = run("A spot that cools")
    assert fine["u"]([0.3, 0.4]) == pytest.approx(1 / 3, rel=1e-3)
    coarse = {}
    exec(block(chapter("A spot that cools"), "python").replace("0.0005", "0.001").replace("range(40)", "range(20)"), coarse)
    assert coarse["error"] / fine["error"] == pytest.approx(4, abs=0.1)


def test_the_flow_agrees_with_scikit_fem(run):
    ours = run("Flow past a cylinder")
    mesh = their_mesh("plate.msh")
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTriP2()) * skfem.ElementTriP1())
    matrix = skfem.BilinearForm(lambda u, p, v, q, _: ddot(grad(u), grad(v)) - p * div(v) - q * div(u)).assemble(basis)
    values = basis.zeros()
    inlet = basis.get_dofs(lambda x: np.isclose(x[0], 0)).all("u^1^1")
    values[inlet] = 4 * basis.doflocs[1, inlet] * (1 - basis.doflocs[1, inlet])
    fixed = basis.get_dofs(mesh.facets_satisfying(lambda x: x[0] < 2 - 1e-9, boundaries_only=True)).all(["u^1^1", "u^2^1"])
    theirs = skfem.solve(*skfem.condense(matrix, basis.zeros(), x=values, D=fixed))
    hole = basis.get_dofs(mesh.facets_satisfying(on_hole, boundaries_only=True)).all("u^1^1")
    assert ours["force"][0] == pytest.approx((matrix @ theirs)[hole].sum(), rel=1e-6)
    assert ours["w"](basis.doflocs[:, basis.nodal_dofs[0]].T) == pytest.approx(theirs[basis.nodal_dofs.T], abs=1e-3)


def test_the_cavity_has_its_exact_wavenumbers(run):
    exact = []
    for counts in itertools.product(range(3), repeat=3):
        # With no zero among the counts, there are two polarisations.
        exact += [np.pi * np.linalg.norm(np.divide(counts, (1, 0.8, 0.6)))] * (np.count_nonzero(counts) - 1)
    assert np.sqrt(run("The modes of a cavity")["squares"]) == pytest.approx(sorted(exact)[:5], rel=1e-3)


def test_the_design_gradient_is_exact(run):
    ours = run("Where more copper would help")
    k, gradient, mean = ours["k"].x.array, ours["gradient"], fem.assemble(ours["mean"])
    assert gradient @ k == pytest.approx(20 - mean, rel=1e-8)
    cell = gradient.argmin()
    k[cell] += 0.01
    fem.solve(ours["F"], ours["u"], {"right": 20}, rtol=1e-12)
    assert fem.assemble(ours["mean"]) - mean == pytest.approx(0.01 * gradient[cell], rel=1e-3)
