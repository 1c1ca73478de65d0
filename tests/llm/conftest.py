import pytest


@pytest.fixture(params=["claude", "codex", "anthropic", "openai"])
def backend(request, world, api):
    if request.param in ("claude", "codex"):
        request.getfixturevalue("clients")
    world.env |= {
        "LINGXI_BACKEND": request.param,
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_BASE_URL": api.url,
    }
    world.env |= {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{api.url}/v1"}
    return request.param
