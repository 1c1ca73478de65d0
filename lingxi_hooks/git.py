"""Running git. The hook's usual path never does."""

import subprocess

from lingxi_hooks.errors import LingxiError


def git(
    folder: str, *arguments: str, allowed: tuple[int, ...] = (0,), timeout: float | None = None
) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", folder, "-c", "core.quotepath=off", *arguments],
            capture_output=True,
            stdin=subprocess.DEVNULL,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise LingxiError(f"git {arguments[0]} took more than {timeout:g} s.") from None
    except FileNotFoundError:
        raise LingxiError("git is not on PATH. Install it.") from None
    if done.returncode not in allowed:
        reason = done.stderr.decode(errors="replace").strip()[:300]
        raise LingxiError(f"git {arguments[0]} failed: {reason}")
    return done.stdout.decode(errors="replace")
