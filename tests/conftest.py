import os
from unittest import mock

import pytest
from hypothesis import settings

from tests.support.api import Api
from tests.support.clients import Clients
from tests.support.teacher import MONEY, NOSE, PYTEST, UTC, Teacher
from tests.support.world import World, system_tools

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")

OUTER_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    return system_tools(tmp_path_factory.mktemp("tools"))


@pytest.fixture(scope="session", autouse=True)
def _no_real_home(tmp_path_factory, tools):
    """No test sees the machine's home folder, keys or clients."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("PYTEST_") or name == "CI"
    }
    kept |= {"HOME": str(tmp_path_factory.mktemp("home")), "PATH": str(tools)}
    with mock.patch.dict(os.environ, kept, clear=True):
        yield


@pytest.fixture
def world(tmp_path, tools):
    world = World(tmp_path, tools)
    with mock.patch.dict(os.environ, world.env):
        yield world
        world.settle()


@pytest.fixture
def api():
    with Api(Teacher(MONEY, UTC, PYTEST, NOSE)) as api:
        yield api


@pytest.fixture
def model(world, api):
    """The scripted API, as the world's backend."""
    world.configure(backend="openai", base_url=f"{api.url}/v1", interval_minutes=0)
    return api


@pytest.fixture
def clients(world, api):
    return Clients(world, api)


@pytest.fixture(params=["claude", "codex"])
def host(request):
    return request.param
