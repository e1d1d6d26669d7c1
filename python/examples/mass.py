"""Integrates the density 3 x^2 over [0, 2], on eight elements."""

from typing import Any

import numpy as np

import sumfact as sf


@sf.qfunction(inputs={"x": sf.Value(), "dx": sf.Grad(), "w": sf.Weight()}, outputs={"v": sf.Value()})
def mass(x: Any, dx: Any, w: Any, scale: float = 3.0) -> Any:
    return scale * x**2 * dx * w


ceed = sf.Ceed("/cpu/self")
restriction = ceed.ElemRestriction(8, 2, 1, 1, 9, [[e, e + 1] for e in range(8)])
basis = ceed.BasisTensorH1Lagrange(1, 1, 2, 3, sf.GAUSS)
operator = ceed.Operator(mass.build(ceed))
for name in ("x", "dx", "v"):
    operator.set_field(name, restriction, basis, sf.VECTOR_ACTIVE)
operator.set_field("w", sf.ELEMRESTRICTION_NONE, basis, sf.VECTOR_NONE)

nodal_mass = ceed.Vector(9)
operator.apply(ceed.asvector(np.linspace(0, 2, 9)), nodal_mass)
print(f"mass: {np.sum(nodal_mass):.6f}")  # 8
