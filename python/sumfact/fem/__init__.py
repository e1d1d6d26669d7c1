"""From a mesh and a weak form in UFL to an answer, on any resource."""

try:
    from .assembly import assemble as assemble
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"sumfact.fem needs {error.name}: pip install 'sumfact[fem]'", name=error.name) from error

from .boxes import box as box, unit_cube as unit_cube, unit_square as unit_square
from .functions import Constant as Constant, Function as Function
from .mesh import Mesh as Mesh
from .plotting import plot as plot
from .reading import read_mesh as read_mesh
from .solving import Solution as Solution, solve as solve
from .spaces import FunctionSpace as FunctionSpace, functionspace as functionspace
from .writing import write as write
