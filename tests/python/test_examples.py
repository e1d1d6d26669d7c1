import runpy
import sys
from pathlib import Path

import meshio
import numpy as np
import pytest
import skfem
from skfem.models.poisson import laplace, unit_load

EXAMPLES = Path(__file__).parents[2] / "python/examples"


def run_example(monkeypatch, name, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    return runpy.run_path(str(EXAMPLES / name))


def test_poisson_agrees_with_scikit_fem(ceed, tmp_path, monkeypatch):
    mesh = skfem.MeshTri.init_lshaped().refined(3)
    mesh = skfem.MeshTri(mesh.p + np.random.default_rng(1).uniform(-0.02, 0.02, mesh.p.shape), mesh.t)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    meshio.write_points_cells("shape.msh", mesh.p.T, {"triangle": mesh.t.T}, file_format="gmsh")
    space = skfem.Basis(mesh, skfem.ElementTriP1())
    expected = skfem.solve(*skfem.condense(laplace.assemble(space), unit_load.assemble(space), D=mesh.boundary_nodes()))
    assert abs(run_example(monkeypatch, "poisson.py", "shape.msh", ceed.get_resource())["u"] - expected).max() < 1e-10
    assert Path("poisson.png").read_bytes().startswith(b"\x89PNG")


def test_poisson_cuts_quadrilaterals_and_refuses_solids(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    for name, kind, mesh in (("square.msh", "quad", skfem.MeshQuad().refined()), ("solid.msh", "tetra", skfem.MeshTet())):
        meshio.write_points_cells(name, mesh.p.T, {kind: mesh.t.T}, file_format="gmsh")
    assert np.count_nonzero(run_example(monkeypatch, "poisson.py", "square.msh")["u"]) == 1
    with pytest.raises(SystemExit, match="tetra"):
        run_example(monkeypatch, "poisson.py", "solid.msh")


def test_newton_converges_quadratically(monkeypatch, capsys):
    run_example(monkeypatch, "newton.py")
    residuals = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert residuals[0] > 0.01
    assert residuals[-1] < 1e-11
    assert len(residuals) <= 7


def test_mass_is_exact_as_a_file_and_in_the_manual(monkeypatch, capsys):
    run_example(monkeypatch, "mass.py")
    exec((EXAMPLES / "../../docs/python.md").read_text().split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out == "mass: 8.000000\n" * 2
