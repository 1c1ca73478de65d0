"""Made-up settings, and the many ways in which one may be written."""

import json

_OUR_MEMBERS = ["Bash(lingxi list *)", "mcp__lingxi__write", "lingxi"]
_KEYS = ["model", "sandbox_mode", "a.b", "two words", "größe", "env", "hooks2", "lingxi"]
_TEXTS = ["x", "", 'a "b" \\', "# no comment", "[mcp_servers.lingxi]", "金额\u2028", "a\nb", "},"]


def _value(rng, depth):
    kind = rng.randrange(6 if depth else 4)
    if kind == 4:
        return [_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if kind == 5:
        return _table(rng, depth - 1)
    return rng.choice([*_TEXTS, 1, -7, 2.5, True, False])


def _table(rng, depth):
    return {key: _value(rng, depth) for key in rng.sample(_KEYS, rng.randrange(4))}


def _some(rng, values):
    return rng.sample(values, rng.randrange(min(len(values), 3) + 1))


def settings(rng):
    """Data for any of the hosts' files, with empty parts, and parts that look like ours."""

    def servers():
        names = _some(rng, ["docs", "a.b", "lingxi2", "db", "web", "lingxi"])
        return {name: {"command": name} | _table(rng, 1) for name in names}

    def groups():
        commands = _some(rng, ["true", "echo lingxi-hook", "/usr/bin/lingxi-hooks-report"])
        return [{"hooks": _some(rng, [{"command": each}, {"prompt": each}])} for each in commands]

    known = {
        "mcpServers": servers(),
        "mcp_servers": servers(),
        "hooks": {event: groups() for event in _some(rng, ["Stop", "PreToolUse", "Notification"])},
        "permissions": {
            key: _some(rng, ["Bash(ls)", "Read", *_OUR_MEMBERS])
            for key in _some(rng, ["allow", "deny"])
        },
        "enabledMcpjsonServers": _some(rng, ["docs", "lingxi"]),
    }
    items = [item for item in (known | _table(rng, 2)).items() if rng.random() < 0.7]
    rng.shuffle(items)
    return dict(items) if rng.random() < 0.95 else {}


def as_json(rng, data):
    text = json.dumps(
        data,
        indent=rng.choice([None, None, 0, 2, 4, "\t"]),
        separators=rng.choice([None, (",", ":"), (" , ", " : ")]),
        ensure_ascii=rng.random() < 0.5,
    )
    if data and rng.random() < 0.2:
        text = f"{{{json.dumps(next(iter(data)))}: 1.50e3,{text[1:]}"  # a repeated key
    return rng.choice(["", "", "\n "]) + text + rng.choice(["", "\n", "\n\n"])


def as_toml(rng, data):
    """Each table is inline, dotted, or a section; the sections come in any order."""
    sections = []

    def key(names):
        spelled = [
            name if name.isidentifier() and name.isascii() else f"'{name}'" for name in names
        ]
        return rng.choice([".", ".", " . "]).join(spelled)

    def inline(value):
        if isinstance(value, dict):
            pairs = ", ".join(f"{key([name])} = {inline(each)}" for name, each in value.items())
            return f"{{ {pairs} }}"
        if isinstance(value, list):
            return f"[{', '.join(map(inline, value))}]"
        if isinstance(value, str) and rng.random() < 0.3:
            return f"'''\n{value}'''"
        return json.dumps(value, ensure_ascii=False)

    def line(text):
        above = rng.choice(["", "", "", "\n", f"# above {rng.random()}\n"])
        beside = rng.choice(["", "", f"  # beside {rng.random()}"])
        return f"{above}{rng.choice(['', '', '  '])}{text}{beside}\n"

    def body(table, header, dotted):
        lines = []
        for name, value in table.items():
            style = rng.choice(["inline", "dotted", "section", "section"])
            path = [*header, *dotted, name]
            if isinstance(value, dict) and style == "section":
                inner = body(value, path, [])
                if inner or not value or rng.random() < 0.3:
                    sections.append(line(f"[{key(path)}]") + inner)
            elif isinstance(value, dict) and style == "dotted" and value:
                (first, held), *rest = value.items()
                lines.append(line(f"{key([*dotted, name, first])} = {inline(held)}"))
                lines.append(body(dict(rest), header, [*dotted, name]))
            else:
                lines.append(line(f"{key([*dotted, name])} = {inline(value)}"))
        return "".join(lines)

    top = body(data, [], [])
    rng.shuffle(sections)
    text = (
        top
        + "".join(sections)
        + rng.choice(["", "# the end\n", "\n# the end\n", "[[rows]]\nn = 1_000\n"])
    )
    return text.removesuffix(rng.choice(["", "", "\n"]))


def as_saved(rng, text):
    return (
        rng.choice(["", "", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"]))
    ).encode()
