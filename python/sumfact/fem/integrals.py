"""Sorts a form's integrals into terms, each with a region and a degree of quadrature, and compiles them."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import ufl
from ufl import classes
from ufl.algorithms import estimate_total_polynomial_degree, extract_coefficients
from ufl.algorithms.analysis import extract_arguments
from ufl.algorithms.check_arities import ArityMismatch, check_integrand_arity
from ufl.corealg.traversal import unique_pre_traversal

from .graph import Graph, Node
from .kernels import BilinearKernels, Kernel, bilinear_kernels, linear_kernel
from .lowering import Lowering, expand
from .topology import Patch

if TYPE_CHECKING:
    from .mesh import Mesh

# A rule of this degree has 35,937 points in a hexahedron.
MAX_QUADRATURE_DEGREE = 64
# The element of area of a curved surface is a square root. With these further degrees, a circle of 16 cells has its length to 10 digits.
_SURFACE_DEGREES = 6
_SUPPORTED_MEASURES = ("cell", "exterior_facet")


def _rough_operands(node: Any) -> Sequence[Any]:
    """The operands in which a node is not a polynomial."""
    operands: Sequence[Any] = node.ufl_operands
    match node:
        case classes.Division():
            return operands[1:]
        case classes.Power():
            exponent = float(operands[1]) if isinstance(operands[1], classes.RealValue) else -1.0
            return () if exponent >= 0 and exponent.is_integer() else operands
        case classes.Condition():
            return [operand for operand in operands if not isinstance(operand, classes.Condition)]
        case classes.MathFunction() | classes.Atan2() | classes.Abs() | classes.MinValue() | classes.MaxValue():
            return operands
    return ()


def is_polynomial(expanded: Any) -> bool:
    """Whether an expanded expression is a polynomial in each straight simplex."""
    rough = (operand for node in unique_pre_traversal(expanded) for operand in _rough_operands(node))
    return all(estimate_total_polynomial_degree(operand) == 0 for operand in rough)


def highest_degree(functions: Sequence[Any]) -> int:
    """The highest degree among the elements of these functions or arguments."""
    return max((function.ufl_element().embedded_superdegree for function in functions), default=0)


def _default_degree(mesh: Mesh, region: tuple[str, Any], expanded: Any) -> int:
    """UFL's estimate, with what the shapes of the cells add."""
    degree: int = estimate_total_polynomial_degree(expanded)
    arguments = extract_arguments(expanded)
    if not is_polynomial(expanded):
        # The estimate grows with each function that is nested in another, far beyond what the order of convergence needs.
        element_degree = highest_degree([*arguments, *extract_coefficients(expanded)])
        degree = min(degree, 2 * element_degree + 2 if arguments else max(2 * element_degree + 4, 12))
    dim: int = mesh.topological_dimension
    geometry_degree = mesh._geometry.family.degree
    curvature = dim * (geometry_degree - 1)
    is_surface = region[0] != "cell" or mesh.geometric_dimension > dim
    if is_surface and not arguments and not mesh.is_piecewise_linear_simplex_domain():
        degree += _SURFACE_DEGREES
    if mesh.ufl_cell().is_simplex:
        return degree + curvature
    # On a tensor cell the volume element has a degree even with straight edges. Functionals get all of it. Other forms get what
    # integrates a test function exactly, so that Poisson's equation takes the usual degree + 1 points in each direction.
    exact_part = highest_degree(arguments) if arguments else degree
    return max(degree + curvature, exact_part + dim * geometry_degree - 1)


def _checked(integral: Any) -> Any:
    if integral.integral_type() not in _SUPPORTED_MEASURES:
        name = ufl.measure.integral_type_to_measure_name[integral.integral_type()]
        raise NotImplementedError(f"{integral.integral_type().replace('_', ' ')} integrals ({name}) are not supported, only dx and ds")
    if isinstance(integral.integrand(), classes.CoordinateDerivative):
        raise NotImplementedError("derivatives with respect to the coordinates are not supported")
    if integral.metadata().get("quadrature_rule", "default") != "default":
        raise NotImplementedError(f"the quadrature rule {integral.metadata()['quadrature_rule']!r} is not supported, only a degree")
    return integral


def _region(integral: Any) -> tuple[str, Any]:
    return integral.integral_type(), integral.subdomain_id()


def with_fixed_degrees(form: Any, unknown: Any = None) -> Any:
    """The form with a degree of quadrature on every integral. Its derivative inherits those, and so is exactly the derivative.

    The integrals of a region share a degree. If there is an unknown, those that do not hold it, the loads, do not raise that degree.
    """
    fixed = [integral for integral in form.integrals() if "quadrature_degree" in _checked(integral).metadata()]
    free = [integral for integral in form.integrals() if "quadrature_degree" not in integral.metadata()]
    degrees = []
    shared: dict[tuple[str, Any], int] = defaultdict(int)
    for integral in free:
        integrand = expand(integral.integrand())
        degrees.append(_default_degree(form.ufl_domain(), _region(integral), integrand))
        if unknown is None or unknown in extract_coefficients(integrand):
            shared[_region(integral)] = max(degrees[-1], shared[_region(integral)])
    for integral, degree in zip(free, degrees, strict=True):
        fixed.append(integral.reconstruct(metadata=integral.metadata() | {"quadrature_degree": max(degree, shared[_region(integral)])}))
    return ufl.Form(fixed)


class Term:
    """Integrals that share a region and a rule."""

    def __init__(self, mesh: Mesh, region: tuple[str, Any], degree: int | None, integrands: list[Any], rank: int) -> None:
        self._mesh = mesh
        self._is_on_facets = region[0] != "cell"
        self.integrands = integrands
        self._rank = rank
        self.patches: list[Patch] = mesh._groups.patches(mesh.topological_dimension - self._is_on_facets, region[1])
        self.degree = max(_default_degree(mesh, region, integrand) for integrand in integrands) if degree is None else degree
        if mesh.is_piecewise_linear_simplex_domain() and all(map(is_polynomial, integrands)):
            # A rule that is exact with fewer points gives the same result.
            self.degree = min(self.degree, max(map(estimate_total_polynomial_degree, integrands)))
        if not 0 <= self.degree <= MAX_QUADRATURE_DEGREE:
            raise ValueError(
                f"the degree of quadrature is {self.degree}, and must be from 0 to {MAX_QUADRATURE_DEGREE}: set it as in dx(degree=8)"
            )

    def _graph(self) -> tuple[Graph, Node]:
        """The integrand on the reference cell. A functional is multiplied by a DG0 test function, and so is summed cell by cell."""
        mesh = self._mesh
        lowering = Lowering(mesh, is_bilinear=self._rank == 2)
        graph = lowering.graph
        measure = classes.FacetJacobianDeterminant(mesh) if self._is_on_facets else abs(classes.JacobianDeterminant(mesh))
        (scale,) = lowering.components(measure)
        if self._rank == 0:
            scale = graph.multiply(scale, lowering.load(0, mesh._cell_space, 0, ()))
        integrand = graph.add(*(lowering.components(integrand)[0] for integrand in self.integrands))
        return graph, lowering.with_curls(graph.multiply(integrand, scale))

    @functools.cached_property
    def linear(self) -> Kernel | None:
        """The kernel of a functional or a linear form, unless it is zero."""
        return linear_kernel(*self._graph())

    @functools.cached_property
    def bilinear(self) -> BilinearKernels | None:
        """The kernels of a bilinear form, unless it is zero."""
        return bilinear_kernels(*self._graph())


def terms_of(form: Any) -> list[Term]:
    """A form's terms. They are kept with the form, so that it is compiled once."""
    if __name__ not in form._cache:
        arguments = form.arguments()
        grouped: dict[tuple[Any, int | None], list[Any]] = {}
        for integral in map(_checked, form.integrals()):
            integrand = expand(integral.integrand())
            if not isinstance(integrand, classes.Zero):
                _check_arity(integrand, arguments)
                grouped.setdefault((_region(integral), integral.metadata().get("quadrature_degree")), []).append(integrand)
        form._cache[__name__] = [Term(form.ufl_domain(), *key, integrands, len(arguments)) for key, integrands in grouped.items()]
    terms: list[Term] = form._cache[__name__]
    return terms


def _check_arity(integrand: Any, arguments: Sequence[Any]) -> None:
    try:
        check_integrand_arity(integrand, arguments)
    except ArityMismatch:
        functions = "the test function" if len(arguments) == 1 else "both the test and the trial function"
        raise ValueError(f"every term of this form must be linear in {functions}, but one is not: {str(integrand)[:200]}") from None
