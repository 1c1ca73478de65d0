"""Adding a host touches nothing outside `hosts/`, because nothing outside it names one."""

import re

from lingxi_hooks import hosts
from tests.support.world import SOURCE

PACKAGE = SOURCE / "lingxi_hooks"

# Words that belong to one host without holding its name.
JARGON = ("rollout", "apply_patch", "AskUserQuestion", "request_user_input", ".agents/")
# By file: the name of a model, and an export format that many tools read.
ALLOWED = {
    "llm/sdks.py": r"claude-haiku-[\d-]+",
    "cli/exchange.py": r"AGENTS\.md",
    "exchange/agents_md.py": r"AGENTS\.md",
}


def host_words():
    words = list(JARGON)
    for host in hosts.every():
        words += [host.name, host.title, *host.agent_variables, *host.instruction_files]
    return re.compile("|".join(map(re.escape, words)), re.IGNORECASE)


def files_that_may_name_no_host():
    backends = [f"llm/{backend}.py" for backend in hosts.backends()]
    for path in sorted(PACKAGE.rglob("*")):
        name = path.relative_to(PACKAGE).as_posix()
        if name.startswith("hosts/") or name in backends or "__pycache__" in path.parts:
            continue
        if path.is_file():
            yield name


def test_no_host_is_named_outside_its_package_and_its_backend():
    words, found = host_words(), []
    for name in files_that_may_name_no_host():
        text = (PACKAGE / name).read_text("utf-8", "replace")
        if name in ALLOWED:
            text = re.sub(ALLOWED[name], "", text)
        for number, line in enumerate([name, *text.split("\n")]):
            if match := words.search(line):
                found.append(f"{name}:{number}: {match[0]}")

    assert found == []
