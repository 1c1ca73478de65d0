import pytest

from tests.backup.machines import another_machine


@pytest.fixture
def new(world, tools):
    """Another home, with a clone at another path."""
    return another_machine(world, world.folder / "new machine", tools)


@pytest.fixture
def file(world):
    return world.folder / "my backup.zip"
