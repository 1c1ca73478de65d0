import json

import pytest

from tests.support.world import SOURCE
from tests.upgrade import fixture, story
from tests.upgrade.installation import Installation


class Upgraded(Installation):
    """The release's files, with this checkout's package where the release's was."""

    def __init__(self, world, api):
        super().__init__(world, SOURCE)
        self.values = fixture.lay_out(self, api)
        self.ids = {note["one_liner"]: note["id"] for note in self.before("list", "--all")}

    def recorded(self, name):
        """The release's outputs, each with the header that says what was asked."""
        for header, text in fixture.read(f"{name}.txt"):
            header = json.loads(self.values.fill(json.dumps(header)))
            yield header, parse(header.get("arguments"), self.values.fill(text))

    def before(self, *arguments, folder=fixture.REPOSITORY):
        """What the release printed for these arguments and --json."""
        return next(
            answer
            for header, answer in self.recorded("reading")
            if (header["in"], header["arguments"]) == (folder, [*arguments, "--json"])
        )

    def now(self, *arguments, folder=fixture.REPOSITORY):
        return self.world.cli(*arguments, "--json", cwd=self.world.folder / folder).json

    def repeat(self, header):
        """Run a recorded command again."""
        folder, arguments = self.world.folder / header["in"], header["arguments"]
        return parse(arguments, self.world.cli(*arguments, cwd=folder, code=header["code"]).out)


def parse(arguments, text):
    if arguments == ["export"]:
        return [json.loads(line) for line in text.splitlines()]
    return json.loads(text)


@pytest.fixture
def lingxi(world, api):
    api.model = story.teacher()
    lingxi = Upgraded(world, api)
    yield lingxi
    lingxi.settle()
