"""Builds the C library with make, and installs it inside the Python package."""

import os
import re
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        package = Path(self.build_lib, "sumfact").resolve()
        # An editable install uses the library of the checkout.
        goal = ["lib"] if self.editable_mode else ["install", "BUILD=build/python", f"prefix={package}", "DESTDIR=", "STATIC="]
        subprocess.run(["make", f"-j{len(os.sched_getaffinity(0))}", *goal], check=True)


class WheelForAnyPython(bdist_wheel):  # type: ignore[misc]
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", super().get_tag()[2]


class BinaryDistribution(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


setup(
    version=".".join(re.findall(r"#define SUMFACT_VERSION_\w+ +(\d+)", Path("include/sumfact.h").read_text(encoding="utf-8"))),
    cmdclass={"build_py": BuildWithLibrary, "bdist_wheel": WheelForAnyPython},
    distclass=BinaryDistribution,
)
