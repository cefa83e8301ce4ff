import tomllib

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT

PRIVATE_PARTS = {
    "hypercorn": "tournaments/web/server/hypercorn_adapter.py",
    "typer": "tournaments/cli/menu.py",
    "distributed": "tournaments/execution/distributed/dask_internals.py",
}


@pytest.mark.parametrize(("package", "module"), PRIVATE_PARTS.items())
def test_a_package_whose_private_parts_are_used_has_an_upper_pin(package, module):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    listed = [Requirement(line) for group in groups for line in group]
    (pin,) = [each for each in listed if each.name == package]
    assert any(limit.operator == "<" for limit in pin.specifier) and (ROOT / module).is_file()
