"""The page that is written from the docstrings."""

import re
import runpy
from pathlib import Path

import sumfact as sf
from sumfact import fem

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/python-reference.md").read_text(encoding="utf-8")


def test_the_page_is_current():
    written = runpy.run_path(str(ROOT / "tools/python_reference.py"))["page"]()
    assert written == PAGE, "run PYTHONPATH=python python tools/python_reference.py"


def test_the_page_has_every_kind_of_name_and_no_dead_link():
    headings = re.findall(r"^### (.*)", PAGE, re.MULTILINE)
    factories = [f"class {name}" for name in vars(sf.Ceed) if name[0].isupper()]
    assert {*factories, "class Solver", "transfers", "class Solution", fem.read_mesh.__name__} <= set(headings)
    assert '`Ceed(resource="/cpu/self", on_error="store")`' in PAGE
    assert "`set_array(array, memtype=MEM_HOST, cmode=COPY_VALUES)`" in PAGE

    anchors = [heading.lower().replace(" ", "-") for heading in headings]
    assert len(set(anchors)) == len(anchors)
    assert set(re.findall(r"\]\(#(.*?)\)", PAGE)) <= set(anchors)
