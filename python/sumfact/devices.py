"""The devices of this machine."""

from dataclasses import dataclass, fields
from typing import Any

from ._library import Error, ffi, from_c, lib


@dataclass(frozen=True)
class Device:
    """A device of one runtime. `resource` selects it in `Ceed`, and `reason` says why it is unusable."""

    name: str
    runtime: str
    resource: str
    reason: str
    is_usable: bool
    is_gpu: bool
    has_fp64: bool
    has_atomic_add: bool
    has_native_atomic_add: bool
    compute_units: int
    subgroup_width: int
    max_block_threads: int
    shared_bytes: int
    global_bytes: int
    max_grid_blocks: int = 0
    num_sub_devices: int = 0


@dataclass(frozen=True)
class Platform:
    """A driver of the runtime "cuda", "hip", "level-zero" or "opencl". `reason` says why it has no devices."""

    name: str
    runtime: str
    reason: str
    devices: tuple[Device, ...]


def _read_device(record: Any) -> Device:
    values: list[Any] = [getattr(record, field.name) for field in fields(Device)]
    values = [from_c(value) if isinstance(value, ffi.CData) else value for value in values]
    return Device(*values)


def get_platforms() -> list[Platform]:
    """Every platform and its devices. A runtime that finds none is listed with the reason."""
    count, records = ffi.new("CeedInt *"), ffi.new("SumfactPlatformInfo ***")
    if code := lib.SumfactGetPlatforms(count, records):
        raise Error("the platforms could not be listed", code)
    return [
        Platform(from_c(p.name), from_c(p.runtime), from_c(p.reason), tuple(_read_device(p.devices[i]) for i in range(p.num_devices)))
        for p in (records[0][i] for i in range(count[0]))
    ]
