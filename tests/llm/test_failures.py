"""What a failure means, how long it is waited out, and whom it holds up."""

import os
import time
from email.utils import formatdate

import pytest

from lingxi_hooks.hosts import transcripts
from lingxi_hooks.llm.failures import retry_after
from lingxi_hooks.state.spending import Spending
from lingxi_hooks.worker import work
from tests.support.api import Body, CutOff, Status
from tests.support.teacher import MONEY, PYTEST, UTC
from tests.support.transcripts import transcript

SDKS = pytest.mark.parametrize("backend", ["anthropic", "openai"], indirect=True)
BAD = "explain the poisoned module"
TOO_LONG = "prompt is too long: 214290 tokens > 200000 maximum"


def fail(world, api, reply):
    """What is said of a call that gets this reply, and the seconds of the back-off."""
    api.model = lambda *asked: reply
    result = world.cli("distill", "--transcript", transcript(world, MONEY.quote), code=1)
    waits = Spending.read(world.place).back_off.values()
    return result.err, sum(wait.seconds for wait in waits)


def let_pass(world, seconds):
    spending = Spending.read(world.place)
    for wait in spending.back_off.values():
        wait.until -= seconds
        wait.others_until -= seconds
    spending.save(world.place)


def poison(api, reply):
    teacher = api.model
    api.model = lambda purpose, data: reply if BAD in str(data) else teacher(purpose, data)


def older(path):
    then = path.stat().st_mtime - 3600
    os.utime(path, (then, then))


@pytest.mark.parametrize(
    ("reply", "words", "seconds"),
    [
        (Status(400, "invalid_request_error", TOO_LONG), "refused the request", 0),
        (Status(400, "invalid_request_error", "429 quota, api key"), "refused the request", 0),
        (Status(413, "request_too_large"), "refused the request", 0),
        (Status(402, "billing_error"), "usage limit", 3600),
        (Status(404, "not_found_error", "see the rate limit page"), "Check `backend`", 300),
        (Status(500, message="status 401 from the api key service"), "failed", 300),
        (CutOff(), "was cut off", 0),
    ],
)
def test_a_failure_is_classed_by_its_status_whatever_its_text(
    world, api, backend, reply, words, seconds
):
    said, waited = fail(world, api, reply)
    assert (words in said, waited) == (True, seconds), said


@pytest.mark.parametrize(
    ("backend", "reply"),
    [
        ("anthropic", Status(400, "invalid_request_error", "Your credit balance is too low.")),
        ("claude", Status(400, "invalid_request_error", "Your credit balance is too low.")),
        ("openai", Status(400, fields={"code": "billing_hard_limit_reached"})),
        ("codex", Status(429, "usage_limit_reached")),
        ("codex", Status(429, "insufficient_quota", fields={"code": "insufficient_quota"})),
    ],
    indirect=["backend"],
)
def test_a_used_up_account_is_left_alone_for_an_hour(world, api, backend, reply):
    assert fail(world, api, reply)[1] == 3600


@pytest.mark.parametrize("backend", ["claude", "codex"], indirect=True)
def test_a_rate_limit_whose_length_a_client_hides_costs_a_minute(world, api, backend):
    assert fail(world, api, Status(429, "rate_limit_error", headers={"Retry-After": "1"}))[1] == 60


@pytest.mark.parametrize(
    ("backend", "reply"),
    [
        ("anthropic", Status(429, "rate_limit_error")),
        ("openai", Status(429, "tokens", fields={"code": "rate_limit_exceeded"})),
    ],
    indirect=["backend"],
)
def test_so_does_one_whose_length_the_server_does_not_name(world, api, backend, reply):
    assert fail(world, api, reply)[1] == 60


@SDKS
def test_a_short_retry_after_is_sat_out(world, api, backend):
    teacher, refusals = api.model, [Status(429, "rate_limit_error", headers={"Retry-After": "1"})]
    api.model = lambda *asked: refusals.pop() if refusals else teacher(*asked)

    world.cli("distill", "--transcript", transcript(world, MONEY.quote))

    assert len(world.notes()) == 1


@SDKS
@pytest.mark.parametrize(("status", "seconds", "calls"), [(429, 1, 2), (503, 90, 1)])
def test_the_back_off_is_as_long_as_the_server_asks(world, api, backend, status, seconds, calls):
    waited = fail(world, api, Status(status, headers={"Retry-After": str(seconds)}))[1]
    assert (waited, len(api.own)) == (seconds, calls)


def test_retry_after_is_seconds_or_a_date_or_is_passed_over():
    date = formatdate(time.time() + 5000, usegmt=True)
    assert 4000 < retry_after({"retry-after": date}) <= 5000
    values = ["0.5", "Thu, 01 Jan 2015 00:00:00 GMT", "soon", "nan", "-3", ""]
    assert [retry_after({"retry-after": value}) for value in values] == [0.5, 0, *[None] * 4]


@pytest.mark.parametrize("backend", ["codex"], indirect=True)
@pytest.mark.parametrize("reply", [Status(400, fields={"code": "invalid_prompt"}), Status(413)])
def test_a_conversation_that_codex_refuses_holds_up_no_other(world, api, backend, reply):
    poison(api, reply)
    older(transcript(world, MONEY.quote))
    transcript(world, BAD)

    world.cli("distill", code=1)

    assert [note["one_liner"] for note in world.notes()] == [MONEY.rule]


@pytest.mark.parametrize("reply", [*map(Status, (400, 403, 404, 418, 429, 500)), Body({})])
def test_whatever_one_conversation_gets_the_others_are_read_and_it_fails_in_the_end(
    world, model, reply
):
    poison(model, reply)
    transcript(world, BAD)
    for _ in range(8):  # alone, it earns itself a wait of many hours
        let_pass(world, 24 * 3600)
        work(world.place, "claude")

    for lesson in (MONEY, UTC, PYTEST):
        older(transcript(world, lesson.quote))
        let_pass(world, 3600)
        work(world.place, "claude")
        assert lesson.rule in [note["one_liner"] for note in world.notes()]

    assert len(world.cli("status", "--json").json["queue"]["failed"]) == 1


def test_an_outage_costs_two_calls_and_fails_no_job(world, model):
    teacher, model.model = model.model, lambda *asked: Status(500)
    for lesson in (MONEY, UTC, PYTEST):
        transcript(world, lesson.quote)
    for _ in range(2):
        work(world.place, "claude")
    assert len(model.own) == 2

    for _ in range(5):
        let_pass(world, 24 * 3600)
        work(world.place, "claude")
    model.model = teacher
    let_pass(world, 24 * 3600)
    work(world.place, "claude")

    assert len(world.notes()) == 3


@pytest.mark.parametrize("error", [PermissionError("denied"), KeyError("a fault of ours")])
def test_a_conversation_that_cannot_be_read_holds_up_no_other(world, model, monkeypatch, error):
    older(transcript(world, MONEY.quote))
    bad, read = transcript(world, BAD), transcripts.read

    def failing(path, *, head_only=False):
        if path == bad and not head_only:
            raise error
        return read(path, head_only=head_only)

    monkeypatch.setattr(transcripts, "read", failing)
    work(world.place, "claude")

    assert len(world.notes()) == 1
    assert error.args[0] in world.stored_text()
