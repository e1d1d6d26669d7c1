"""Checks the manual's links, and runs its samples. The Python tutorial and the Fortran page have tests of their own."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import pytest
import ufl

import sumfact as sf
from sumfact import fem

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
EXAMPLES = ROOT / "examples"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(path):
    return path.read_text(encoding="utf-8")


def samples(page, language):
    return [code for name, code in FENCED.findall(read(DOCS / page)) if name == language]


def prose(page):
    return FENCED.sub("", read(page))


def links(page):
    """Each link within the project, as a path and an anchor."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if not target.startswith("https://"):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {path.name}#{anchor}"
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert not broken


def test_every_page_is_in_a_table_of_contents():
    listed = {path for index in (ROOT / "README.md", DOCS / "api.md") for path, _ in links(index)}
    assert set(PAGES[1:]) <= listed


def code_lines(source):
    return [line.strip() for line in source.splitlines() if line.strip() and not line.startswith("///")]


def test_the_guide_quotes_its_program():
    program = set(code_lines(read(EXAMPLES / "area.c") + read(EXAMPLES / "area.h")))
    assert set(code_lines("".join(samples("guide.md", "c")))) <= program


@pytest.mark.parametrize("name", ["poisson.h", "poisson.c", "torsion.c"])
def test_the_c_tutorial_shows_every_line(name):
    page = "\n".join(code_lines("".join(samples("tutorial-c.md", "c"))))
    assert "\n".join(code_lines(read(EXAMPLES / name))) in page


def shell(command, folder):
    environment = {**os.environ, "CEED_DIR": str(ROOT), "PWD": str(folder)}
    result = subprocess.run(["sh", "-ec", command], cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_prints(printed, promised):
    """The last digit of an error depends on the order of the sums."""
    number = r"\d+\.\d+(?:e-\d+)?"
    assert re.sub(number, "", printed) == re.sub(number, "", promised)
    for ours, theirs in zip(re.findall(number, printed), re.findall(number, promised), strict=True):
        assert float(ours) == pytest.approx(float(theirs), rel=0.1 if "e" in theirs else 1e-10)


@pytest.mark.parametrize("page", ["guide.md", "tutorial-c.md"])
def test_the_programs_print_what_the_page_says(page, tmp_path):
    (tmp_path / "build").symlink_to(ROOT / "build")
    for transcript in samples(page, "console"):
        command, promised = transcript.split("$ ")[-1].split("\n", 1)
        assert_prints(shell(command, tmp_path), promised)


def build_and_run(program, folder):
    """Takes the tutorial's own commands."""
    shutil.copy(EXAMPLES / "poisson.h", folder)
    (folder / "poisson.c").write_text(program, encoding="utf-8")
    return shell(samples("tutorial-c.md", "sh")[0], folder)


# What the other pages' fragments take as given, at the end of the tutorial's solve().
GIVEN = """
  CeedOperator op = stiffness, fine = stiffness, coarse, prolong, restrict_;
  Space space_2 = space_create(ceed, cells, 2, 2, 1), space_1 = space_create(ceed, cells, 2, 1, 1);
  CeedElemRestriction restriction_2 = space_2.restriction, restriction_1 = space_1.restriction, coarse_restriction = restriction_1;
  CeedBasis basis_2 = space_2.basis, basis_1 = space_1.basis, coarse_basis = basis_1;
  CeedVector x = u, multiplicity;
  CeedInt num_fixed = side;
  CeedVectorCreate(ceed, side * side, &multiplicity);
  CeedVectorSetValue(multiplicity, 1);
  CeedVectorSetValue(u, OUTSIDE);
"""


def test_the_c_fragments_run(tmp_path):
    """Those that call a vendor's API are left out. The answer that is printed last is that of the solver's fragment."""
    fragments = [code for code in samples("tutorial-c.md", "c") if "SumfactOperatorGetInfo" in code]
    fragments += [code for page in ("assembly.md", "gpu.md", "solvers.md") for code in samples(page, "c")]
    fragments += samples("backends.md", "c")[:1]
    blocks = "".join(f"{{\n{textwrap.indent(code, '  ')}}}\n" for code in fragments)
    program = "#include <sumfact.h>\n" + read(EXAMPLES / "poisson.c").replace("  free(fixed);\n", GIVEN + blocks)
    printed = build_and_run(program, tmp_path)
    assert " kernel, 1 threads" in printed
    assert "a slower route" not in printed
    assert_prints(printed[printed.index("at (1, 0)") :], "at (1, 0)" + samples("tutorial-c.md", "console")[0].split("at (1, 0)")[1])


def test_the_solvers_sample_in_python_runs(host):
    """It solves -u'' = 0 between the values 0 and 1."""
    cells = 40
    spaces = {}
    for degree in (1, 2):
        offsets = degree * np.arange(cells)[:, None] + np.arange(degree + 1)
        restriction = host.ElemRestriction(cells, degree + 1, 1, 1, degree * cells + 1, offsets)
        spaces[degree] = restriction, host.BasisTensorH1Lagrange(1, 1, degree + 1, 3, sf.GAUSS)

    @sf.qfunction(inputs={"du": sf.Grad(), "w": sf.Weight()}, outputs={"dv": sf.Grad()})
    def laplacian(du, w):
        return du * w

    op = host.Operator(laplacian.build(host))
    op.set_field("du", *spaces[2], sf.VECTOR_ACTIVE)
    op.set_field("w", sf.ELEMRESTRICTION_NONE, spaces[2][1], sf.VECTOR_NONE)
    op.set_field("dv", *spaces[2], sf.VECTOR_ACTIVE)
    exact = np.linspace(0, 1, 2 * cells + 1)
    b, x = host.asvector(0 * exact), host.asvector(np.floor(exact))
    given = {"op": op, "fixed": [0, 2 * cells], "restriction_1": spaces[1][0], "basis_1": spaces[1][1], "b": b, "x": x}
    exec(samples("solvers.md", "python")[0], given)
    assert np.array(x) == pytest.approx(exact, abs=1e-8)


def test_the_sample_of_a_solve_runs():
    """The wall fixes every component, and the floor only the last."""
    cube = [[x, y, z] for z in (0, 1) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
    mesh = fem.Mesh(cube, [range(8)], "hexahedron", facet_groups={"wall": lambda x: x[0] == 0, "floor": lambda x: x[2] == 0})
    space = fem.functionspace(mesh, ("Lagrange", 2, (3,)))
    u, v = fem.Function(space), ufl.TestFunction(space)
    form = (ufl.inner(ufl.grad(u), ufl.grad(v)) - v[0] - v[2]) * ufl.dx
    exec(samples("fem.md", "python")[0], {"fem": fem, "F": form, "u": u})
    assert u([1, 0.5, 0]) == pytest.approx([0.5, 0, 0], abs=1e-9)
