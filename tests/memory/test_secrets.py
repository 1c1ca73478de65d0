import pytest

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
]


@pytest.mark.parametrize(("text", "secret"), COMMON)
def test_the_light_set_finds_common_secrets(text, secret):
    assert secret not in redact(text.format(secret))
    assert "[REDACTED]" in redact(text.format(secret))


@pytest.mark.parametrize(
    "secret", ["SK" + "0a" * 16, "0123456789abcdef" * 2 + "-us12", "sq0csp-" + "a" * 43]
)
def test_the_full_set_knows_vendors(secret):
    assert scrub(f"{'x ' * 495}{secret} end").endswith("x [REDACTED] end")


@pytest.mark.parametrize(
    "text",
    [
        "Never log the password or the token.",
        "The token is refreshed hourly; secret: keep it in the vault.",
        "Read api_key = os.environ['KEY'] and use $TOKEN, as in TOKEN=$TOKEN.",
        "See https://example.com:8080/a@b and commit 8e6f0094088f2d45f88e3be6e752cbc9285c68ab.",
        "Use sk-learn-compatible estimators in AbstractSingletonProxyFactoryBean2Builder.",
        "Use basic authentication only for src/components/Checkout2/PaymentForm/index.",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert scrub(text) == text
