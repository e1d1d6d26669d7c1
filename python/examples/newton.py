"""newton.py [RESOURCE]: twists a neo-Hookean bar by Newton's method. Only the stress is written; its Jacobian is derived."""

import sys
from typing import Any

import numpy as np
from scipy.sparse import diags
from scipy.sparse.linalg import aslinearoperator, cg

import sumfact as sf


@sf.qfunction(inputs={"du": sf.Grad(3, 3), "dx": sf.Grad(3, 3), "w": sf.Weight()}, outputs={"dv": sf.Grad(3, 3)})
def neo_hookean(du: Any, dx: Any, w: Any, mu: float = 1.0, lam: float = 2.0) -> Any:
    to_reference = np.linalg.inv(dx)
    F = np.eye(3) + du @ to_reference
    stress = mu * F + (lam * np.log(np.linalg.det(F)) - mu) * np.linalg.inv(F).T
    return w * np.linalg.det(dx) * stress @ to_reference.T


# 6 x 2 x 2 triquadratic hexahedra. Nodes are numbered with x fastest, and their components are interlaced.
z, y, x = np.mgrid[-0.5:0.5:5j, -0.5:0.5:5j, 0:3:13j]
points = np.stack([x, y, z], -1).reshape(-1, 3)
cells = np.lib.stride_tricks.sliding_window_view(np.arange(x.size).reshape(x.shape), (3, 3, 3))[::2, ::2, ::2].reshape(-1, 27)
is_free = np.repeat((points[:, 0] > 0) & (points[:, 0] < 3), 3)

ceed = sf.Ceed(*sys.argv[1:2])
restriction = ceed.ElemRestriction(len(cells), 27, 3, 1, points.size, 3 * cells)
basis = ceed.BasisTensorH1Lagrange(3, 3, 3, 3, sf.GAUSS)
state = ceed.Vector(points.size)


def make_operator(qf: sf.TracedQFunction, **vectors: Any) -> sf.Operator:
    operator = ceed.Operator(qf)
    for name, vector in {"dx": ceed.asvector(points), "dv": sf.VECTOR_ACTIVE, **vectors}.items():
        operator.set_field(name, restriction, basis, vector)
    operator.set_field("w", sf.ELEMRESTRICTION_NONE, basis, sf.VECTOR_NONE)
    return operator


qf = neo_hookean.build(ceed)
residual = make_operator(qf, du=sf.VECTOR_ACTIVE).as_linear_operator()
jacobian = make_operator(qf.jacobian("du"), du=state, delta_du=sf.VECTOR_ACTIVE)

# The first guess turns each cross-section in proportion to x. The two ends keep it.
section = points[:, 1] + 1j * points[:, 2]
moved = section * np.exp(0.5j * points[:, 0]) - section
u = np.stack([np.zeros(len(points)), moved.real, moved.imag], -1).ravel()
free = aslinearoperator(diags(is_free.astype(float)))

for iteration in range(20):
    force = free @ (residual @ u)
    print(f"residual {iteration}: {np.linalg.norm(force):.3e}")
    if np.linalg.norm(force) < 1e-11:
        break
    state.set_array(u)
    u -= cg(free @ jacobian.as_linear_operator(), force, rtol=1e-10, M=diags(1 / jacobian.diagonal()))[0]
else:
    sys.exit("Newton's method did not converge")
