"""Small problems that several test files use."""

import numpy as np

import sumfact as sf


def vector_of(ceed, values):
    vector = ceed.Vector(np.size(values))
    vector.set_array(values)
    return vector


def applied(operator, values):
    result = operator._ceed.Vector(operator.shape[0])
    operator.apply(vector_of(operator._ceed, values), result)
    return np.array(result)


def line_restriction(ceed, num_elements, nodes):
    offsets = np.arange(num_elements)[:, None] * (nodes - 1) + np.arange(nodes)
    return ceed.ElemRestriction(num_elements, nodes, 1, 1, offsets.max() + 1, offsets)


def line_mass(ceed, num_elements=4, nodes=3, points=4):
    """The mass operator of [0, 1], from the gallery."""
    weights = np.tile(ceed.gauss_quadrature(points)[1] / (2 * num_elements), num_elements)
    restriction, basis = line_restriction(ceed, num_elements, nodes), ceed.BasisTensorH1Lagrange(1, 1, nodes, points, sf.GAUSS)
    stored = ceed.StridedElemRestriction(num_elements, points, 1, weights.size, [1, points, points])
    operator = ceed.Operator(ceed.QFunctionByName("MassApply"))
    operator.set_field("u", restriction, basis, sf.VECTOR_ACTIVE)
    operator.set_field("qdata", stored, sf.BASIS_NONE, ceed.asvector(weights))
    operator.set_field("v", restriction, basis, sf.VECTOR_ACTIVE)
    return operator


def quadratic_mass_matrix(num_elements=4):
    matrix = np.zeros((2 * num_elements + 1,) * 2)
    for e in range(num_elements):
        matrix[2 * e : 2 * e + 3, 2 * e : 2 * e + 3] += np.array([[4, 2, -1], [2, 16, 2], [-1, 2, 4]]) / (30 * num_elements)
    return matrix
