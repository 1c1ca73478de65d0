import subprocess
import sys

import pytest

from benchmarks import made_up
from benchmarks.secrets import LEAST_CAUGHT, is_caught, rules_and_prompts
from lingxi_hooks.redact import redact
from lingxi_hooks.secrets import scrub

# Made up, and put together here so that scanners do not take this file for a leak.
FAKE = "Zq7" + "x9Kf2LmP0aRt5Vw8Yb3Nc6Hd1Jg4Se7Ui0Oo"[:33]
COMMON = [
    ("use {}", "sk-ant-" + FAKE),
    ("密钥是{}别泄露", "ghp_" + FAKE),
    ("{}", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("postgres://app:{}@db.example.com/x", "p@ss-word"),
    ("export DB_PASSWORD={}", "swordfish"),
    ('"api_key": "{}"', "plain words"),
    ("the password is {}, keep it", "hunter2-fake"),
    ("Authorization: Bearer {}", FAKE.lower()),
    ("-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "abc\ndef"),
    ("and then {} again", FAKE),
    ("mysql -uroot -p{} shop", "swordfish"),
    ("curl -u a:{} https://example.com", "swordfish"),
    ("deploy --token {}", "0a1b" * 4),
    ("Authorization: Token {}", "0a1b" * 10),
    ("SECRET_KEY_BASE={}", "0a1b" * 32),
    ("'password' => '{}',", "swordfish"),
    ("<password>{}</password>", "swordfish"),
    ('password      = "{}"', "swordfish"),
    ("postgres://app:{}@db/x", "sword/fish"),
    ("İİİ token={} ok", "0a1b" * 500),
]


@pytest.mark.parametrize(("text", "secret"), COMMON)
def test_the_light_set_finds_common_secrets(text, secret):
    redacted = redact(text.format(secret))
    assert redacted in (text.format("[REDACTED]"), "[REDACTED]")


@pytest.mark.parametrize(
    "secret", ["SK" + "0a" * 16, "0123456789abcdef" * 2 + "-us12", "sq0csp-" + "a" * 43]
)
def test_the_full_set_knows_vendors(secret):
    assert scrub(f"{'x ' * 495}{secret} end").endswith("x [REDACTED] end")


@pytest.mark.parametrize("text", made_up.LOOK_ALIKES)
def test_talk_about_secrets_is_left_alone(text):
    assert scrub(text) == text


def test_no_rule_of_the_evaluation_set_is_touched():
    rules = [row["text"] for row in rules_and_prompts() if row["group"] == "Rules"]
    assert list(map(scrub, rules)) == rules


def test_a_hook_catches_nearly_all_made_up_secrets():
    rows = list(made_up.corpus(seed=1, rounds=1))
    assert sum(is_caught(row, redact(row["text"])) for row in rows) >= LEAST_CAUGHT * len(rows)


def test_scrubbed_text_holds_nothing_more_to_scrub():
    scrubbed = [scrub(row["text"]) for row in made_up.corpus(seed=2, rounds=1)]
    assert [text for text in scrubbed if scrub(text) != text] == []


def test_a_text_that_is_cut_anywhere_can_be_scrubbed():
    for row in list(made_up.corpus(seed=3, rounds=1))[::8]:
        for at in range(len(row["text"])):
            assert redact(row["text"][: at + 1]) and redact(row["text"][at:])


def test_an_ordinary_prompt_loads_no_finder_and_an_ordinary_rule_no_library():
    program = (
        "import sys; from lingxi_hooks.secrets import scrub;"
        "scrub('refresh the auth token when the session ends'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"lingxi_hooks.credentials", "detect_secrets"}.intersection(loaded)
