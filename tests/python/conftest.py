import os

import pytest

import sumfact as sf

# Kernels are costly to build on devices, and the C tests cover every name, so these tests take one resource of each kind.
KINDS = ("/cpu/self", "/cpu/opencl", "/gpu/cuda")
CHOSEN = os.environ.get("RESOURCES", "/cpu/self").split()


@pytest.fixture(scope="module", params=[name for name in CHOSEN if name in KINDS] or CHOSEN[:1])
def ceed(request):
    return sf.Ceed(request.param)


@pytest.fixture
def host():
    return sf.Ceed("/cpu/self")


@pytest.fixture
def device():
    if "/cpu/opencl" not in CHOSEN:
        pytest.skip("/cpu/opencl is not among the resources")
    return sf.Ceed("/cpu/opencl")


@pytest.fixture
def cuda():
    if "/gpu/cuda" not in CHOSEN:
        pytest.skip("it needs a CUDA GPU")
    return sf.Ceed("/gpu/cuda")


def pytest_terminal_summary(terminalreporter):
    """Prints the lines that tests/run counts."""
    if "SUMFACT_TEST_LINES" not in os.environ:
        return
    for outcome, word in {"passed": "ok", "failed": "not ok", "error": "not ok", "skipped": "skip"}.items():
        for report in terminalreporter.stats.get(outcome, []):
            why = f": {report.longrepr[2].removeprefix('Skipped: ')}" if word == "skip" else ""
            terminalreporter.write_line(f"{word} {report.nodeid.removeprefix('tests/')}{why}")
