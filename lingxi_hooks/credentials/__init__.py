"""Finding secrets by the shape of the syntax and of the value.

Each finder yields spans, and looks only a bounded way from where it starts, so its time is linear.
"""

Span = tuple[int, int]

MARK = "[REDACTED]"

STEMS = (
    *("pass", "pw", "psk", "secret", "token", "key", "auth", "cred", "bearer", "cookie", "session"),
    *("sig", "salt", "login", "log in", "identified", "connect", "_pat", "jwt", "securestring"),
    *("密码", "密碼", "密钥", "口令", "令牌", "パスワード", "비밀번호", "пароль", "contraseña"),
    "senha",
)
"""Every name that may stand before a secret holds one of these."""
