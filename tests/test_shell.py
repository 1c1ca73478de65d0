"""A pattern meets every program that a command runs, and nothing that it only mentions."""

import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from lingxi_hooks import shell
from lingxi_hooks.memory.matching import pieces, searchable, word_of


def hits(pattern, command):
    return any(re.search(pattern, piece) for piece in pieces("command", command))


def words(command):
    return [each.words for each in shell.simple_commands(command)]


@pytest.mark.parametrize(
    "command",
    [
        "sudo pip install x",
        "sudo -u x /usr/bin/pip  install",
        "sudo -Eu root --chdir /a -- pip install x",
        "timeout 120 pip install x",
        "timeout -s KILL 2m nice -n 5 nohup env -u A B=1 pip install x &",
        "ls | xargs -n1 -I {} pip install {}",
        "if ! pip install x; then echo no; fi",
        "if ! pip install x; then",
        "{ pip install x; }",
        "time { pip install x; }",
        "(cd a && pip install x)",
        'CFLAGS="-O2 -g" pip install x',
        "# we don't use uv here\npip install x",
        "# a comment continues no line \\\npip install x",
        "for a in b; do pip install $a; done",
        "while true; do pip install x; done",
        "case a in a) pip install x;; esac",
        'echo "$(pip install x)"',
        "a=`pip install x`",
        "cat <(pip install x)",
        "bash -euo pipefail -c 'cd a; pip install x'",
        'sh -lc "bash -c \\"pip install x\\""',
        "eval 'pip install' x",
        "bash <<'E'\npip install x\nE",
        "cat <<E | sudo sh\npip install x\nE",
        "bash <<< 'pip install x'",
        "ls | grep a | head\npip install x 2>&1",
        "ls | grep a | head -3 # look\ncd b\npip install x > log && ls",
        "echo 'pip install x' | sh",
        "cat <<E\n$(pip install x)\nE",
        "cat > f <<E\nit's\nE\npip install x",
        "cat <<E && pip install x\na\nE",
        "cat <<E; pip install x\na\nE",
        "pip \\\n  install x",
        "p\\\nip 'ins'\"tall\" x",
        "ls\n\\pip install x",
        "pip 2>/dev/null install x",
        "echo 灵犀; pip install 'x",
    ],
)
def test_a_program_is_found_wherever_it_runs(command):
    assert hits("^pip install", command)
    assert word_of("pip install") in searchable(command)


@pytest.mark.parametrize(
    "command",
    [
        "# pip install x\nls",
        "ls # ; pip install x",
        "cat > f <<E\npip install x\nE",
        "cat > f <<-'E'\n\t$(pip install x)\n\tE\nbash f",
        "cat <<E\npip install x",
        "cat <<E; ls\npip install x\nE",
        "cat <<E || sh\npip install x\nE",
        "bash script.sh <<E\npip install x\nE",
        "git commit -m \"$(cat <<'E'\nDon't\npip install x\nE\n)\"",
        "cat <<灵\n犀\npip install x\n灵",
    ],
)
def test_comments_and_heredocs_never_match(command):
    assert not hits("pip install", command)


@pytest.mark.parametrize(
    "command", ["echo 'a; pip install x'", "uv pip install x", "command -v pip install"]
)
def test_an_argument_is_no_program(command):
    assert not hits("^pip install", command)


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        ("^git commit", "git -C sub -c a=b --no-pager commit"),
        ("^git -C", "git -C sub commit"),
        ("^sudo", "cd a && time sudo ls"),
        ("^A=1 make", "cd a; A=1 make"),
        (r"^\./test\.sh", "cd a; timeout 9 ./test.sh"),
        (r"^curl .* \| sh$", "cd a && curl x | sh # now\nls"),
        (r"^echo .*> \.env$", "cd a && sudo echo x > .env; ls"),
        ("^export A=b$", "ls; export A='b'"),
        ("cd a && ls", "cd a && ls"),
    ],
)
def test_spellings(pattern, command):
    assert hits(pattern, command)


def test_a_quoted_argument_stays_one_word():
    assert shell.simple_commands("git  'commit' -m 'no -n | sh'")[0].texts == [
        "git  'commit' -m 'no -n | sh'",
        'git commit -m "no -n | sh"',
    ]


def test_commands_come_in_order_of_execution():
    command = "A=1 sudo /bin/a 'b c' \"$(d)\" > f && bash -c 'e | f'; env"
    assert words(command) == [
        ["d"],
        ["a", "b c", "$(d)"],
        ["bash", "-c", "e | f"],
        ["e"],
        ["f"],
        ["env"],
    ]


@pytest.mark.parametrize(
    "filler",
    ["a && ", "$(", "(", "eval ", "env ", "'", '"$(', "a|", "<<E ", "x", "${", "if ", "\ud800\0"],
    ids=ascii,
)
@pytest.mark.parametrize("size", [20_000, shell.LONGEST * 10])
def test_huge_input_is_read_quickly(filler, size):
    start = time.process_time()
    assert hits("^pip install", "sudo pip install x\n" + filler * (size // len(filler)))
    assert time.process_time() - start < 2


@pytest.mark.parametrize("lines", [5_000, 500_000])
def test_a_command_after_a_huge_heredoc(lines):
    command = "cat > f <<'E'\n" + "rm -rf x\n" * lines + "E\npip install x"
    assert words(command)[-1] == ["pip", "install", "x"]
    assert not hits("rm -rf", command)


def test_the_parser_loads_nothing_heavy():
    code = (
        f"import sys; sys.path += {[str(Path(shell.__file__).parents[1]), *sys.path]!a}\n"
        "from lingxi_hooks import shell\n"
        "assert shell.simple_commands('a \"b c\"')[0].words == ['a', 'b c']\n"
        "assert not {'typing', 'pathlib'} & set(sys.modules)\n"
        "import tree_sitter, tree_sitter_bash"
    )
    subprocess.run([sys.executable, "-IS", "-c", code], check=True)


ARGUMENTS = st.lists(st.text("ab -#;|&$`'\"\\\n(){}<>é灵", max_size=6), max_size=4)
WRAPPERS = st.lists(st.sampled_from(["sudo -u x ", "timeout 5 ", "env A='b c' "]), max_size=3)
FRAMES = ["%s", "(%s)", "{ %s; }", "if %s; then A=1; fi", "A=$(%s)", "# it's\n%s # no", "%s > f"]
SOUP = st.lists(
    st.sampled_from(
        [
            *"'\"\\\n ;|&(){}#`$<>=/",
            *("$(", "$'", "<<E", "\nE\n", "<<<", "bash -c ", "eval ", "sudo ", "git -C ", "if "),
            *("pip", "X", "灵", "\\\n"),
        ]
    ),
    max_size=25,
).map("".join)


@seed(1)
@settings(max_examples=300, deadline=None)
@given(st.lists(st.tuples(WRAPPERS, ARGUMENTS, st.sampled_from(FRAMES)), max_size=4))
def test_quoted_words_come_back(commands):
    script = "\n".join(
        frame % ("".join(wrappers) + shlex.join(["run", *arguments]))
        for wrappers, arguments, frame in commands
    )
    expected = [["run", *arguments] for _, arguments, _ in commands]
    assert words(script) == expected
    assert words(shlex.join(["bash", "-c", script]))[1:] == expected


@seed(2)
@settings(max_examples=1000, deadline=None)
@given(SOUP)
def test_the_cheap_test_rules_out_no_piece(command):
    assert all(each.words and each.texts for each in shell.simple_commands(command))
    for piece in shell.pieces(command):
        assert all(word_of(word) in searchable(command) for word in piece.split())


@pytest.mark.parametrize("opening", ["psql <<E", "cat <<E | sqlite3 shop.db"])
def test_what_a_program_is_fed_is_part_of_its_command(opening):
    assert any("DROP TABLE" in piece for piece in shell.pieces(f"{opening}\nDROP TABLE a;\nE"))
