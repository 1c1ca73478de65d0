"""The portrait of a store that the first release wrote."""

from tests.support.browser import draw, opened
from tests.upgrade import fixture


def test_it_shows_every_note_with_the_counts_that_were_kept(world, lingxi):
    notes = lingxi.now("list", "--all")
    usages = {note["id"]: lingxi.now("show", note["id"])["usage"] for note in notes}
    assert any(usage["guard_hits"] for usage in usages.values())
    with opened(draw(world, "--personal", cwd=world.folder / fixture.REPOSITORY)) as page:
        assert page.locator(".note").count() == len(notes)
        assert page.locator(".decision").count() == len(lingxi.now("inbox"))
        for name, usage in usages.items():
            counts = (
                "delivered {delivered}x, guard hits {guard_hits}, corrections repeated {repeated}"
            )
            assert counts.format(**usage) in page.text_content(f"#note-{name} .use")
        assert page.errors == []
