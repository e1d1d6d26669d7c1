"""poisson.py MESH [RESOURCE]: solves -laplace(u) = 1 on a Gmsh mesh, cut into triangles, with u = 0 on its boundary. Draws poisson.png."""

import sys
from typing import Any

import matplotlib.pyplot as plt
import meshio
import numpy as np
from scipy.sparse import diags
from scipy.sparse.linalg import aslinearoperator, cg

import sumfact as sf


@sf.qfunction(inputs={"du": sf.Grad(2), "dx": sf.Grad(2, 2), "w": sf.Weight()}, outputs={"v": sf.Value(), "dv": sf.Grad(2)})
def residual(du: Any, dx: Any, w: Any, source: float = 1.0) -> Any:
    volume = w * abs(np.linalg.det(dx))
    return -source * volume, volume * np.linalg.solve(dx.T @ dx, du)


mesh = meshio.read(sys.argv[1], "gmsh")
splits, kinds = {"triangle": [0, 1, 2], "quad": [0, 1, 2, 0, 2, 3]}, {block.type for block in mesh.cells if block.dim > 1}
if not kinds or kinds - splits.keys() or np.ptp(mesh.points[:, 2:], axis=0).any():
    sys.exit(f"the mesh must lie in the xy plane and have first-order triangles or quadrilaterals; its cells are {sorted(kinds)}")
points = mesh.points[:, :2].copy()
cells = np.concatenate([mesh.cells_dict[kind][:, splits[kind]].reshape(-1, 3) for kind in sorted(kinds)])
edges, counts = np.unique(np.sort(cells[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0, return_counts=True)
interior = aslinearoperator(diags(np.isin(range(len(points)), np.setdiff1d(cells, edges[counts == 1])).astype(float)))

ceed = sf.Ceed(*sys.argv[2:3])
u_space = ceed.ElemRestriction(len(cells), 3, 1, 1, len(points), cells), ceed.BasisSimplexLagrange(sf.TRIANGLE, 1, 1, 2)
x_space = ceed.ElemRestriction(len(cells), 3, 2, 1, points.size, 2 * cells), ceed.BasisSimplexLagrange(sf.TRIANGLE, 2, 1, 2)
operator = ceed.Operator(qf := residual.build(ceed))
for name in ("du", "v", "dv"):
    operator.set_field(name, *u_space, sf.VECTOR_ACTIVE)
operator.set_field("dx", *x_space, ceed.asvector(points))
operator.set_field("w", sf.ELEMRESTRICTION_NONE, u_space[1], sf.VECTOR_NONE)

# The residual at u = 0 is minus the load, and with no source it is the stiffness matrix's action.
action = interior @ operator.as_linear_operator()
load = -(action @ np.zeros(len(points)))
qf.set_parameters(source=0)
u, failure = cg(action, load, rtol=1e-13)

print(f"vertices: {len(points)}\nconverged: {not failure}\nlargest value: {u.max():.12f}")
plt.colorbar(plt.tripcolor(*points.T, u, triangles=cells, shading="gouraud"))
plt.gca().set_aspect("equal")
plt.savefig("poisson.png")
