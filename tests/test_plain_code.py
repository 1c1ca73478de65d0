"""The source says `if` where it means it, and keeps to the standard library's public modules."""

import ast
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "lingxi_hooks"
LOGICAL_OPERATORS = (ast.BitAnd, ast.BitOr, ast.BitXor)
# The former names of `re`'s private modules.
PRIVATE_WITHOUT_UNDERSCORE = {"sre_parse", "sre_compile", "sre_constants"}


def is_call_of(node, *names):
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names


def is_boolean(node):
    if isinstance(node, ast.BoolOp):
        return all(map(is_boolean, node.values))
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return isinstance(node, ast.Compare) or is_call_of(node, "bool", "any", "all", "isinstance")


def used_as_numbers(node):
    """The expressions with which this node calculates, slices or indexes."""
    if isinstance(node, ast.BinOp) and not isinstance(node.op, LOGICAL_OPERATORS):
        return [node.left, node.right]
    if isinstance(node, ast.AugAssign) and not isinstance(node.op, LOGICAL_OPERATORS):
        return [node.value]
    if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
        return [node.operand]
    if isinstance(node, ast.Slice):
        return [node.lower, node.upper, node.step]
    if isinstance(node, ast.Subscript):
        return [node.slice]
    if is_call_of(node, "sum") and isinstance(node.args[0], ast.GeneratorExp | ast.ListComp):
        return [node.args[0].elt]
    return []


def counts_with_a_boolean(node):
    return any(map(is_boolean, used_as_numbers(node)))


def is_private(name):
    parts = name.split(".")
    if parts[0] in PRIVATE_WITHOUT_UNDERSCORE:
        return True
    if parts[0] not in sys.stdlib_module_names:
        return False
    return any(part.startswith("_") and not part.endswith("__") for part in parts)


def imports_a_private_module(node):
    if isinstance(node, ast.Import):
        return any(is_private(alias.name) for alias in node.names)
    if isinstance(node, ast.ImportFrom) and node.level == 0:
        return any(is_private(f"{node.module}.{alias.name}") for alias in node.names)
    return False


def offences(source, offends):
    return [node for node in ast.walk(ast.parse(source)) if offends(node)]


def in_the_package(offends):
    paths = sorted(PACKAGE.rglob("*.py"))
    assert paths
    return [
        f"{path.relative_to(PACKAGE)}:{node.lineno}: {ast.unparse(node)}"
        for path in paths
        for node in offences(path.read_text("utf-8"), offends)
    ]


def test_no_boolean_is_used_as_a_number():
    found = in_the_package(counts_with_a_boolean)
    assert not found, "\n".join(found)


def test_no_private_module_of_the_standard_library_is_imported():
    found = in_the_package(imports_a_private_module)
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("offends", "bad", "good"),
    [
        (counts_with_a_boolean, "[x] * bool(y)", "[x] * len(y)"),
        (counts_with_a_boolean, "text * (not x)", "text * -x"),
        (counts_with_a_boolean, "text * (a > b and not c)", "text * (a or 1)"),
        (counts_with_a_boolean, "xs[a == b :]", "xs[1 if a == b else 0 :]"),
        (counts_with_a_boolean, "xs[a in b]", "xs[a] in b"),
        (counts_with_a_boolean, "count += a > b", "seen |= a > b"),
        (counts_with_a_boolean, "sum(x > 1 for x in xs)", "sum(1 for x in xs if x > 1)"),
        (imports_a_private_module, "from re import _parser", "from __future__ import annotations"),
        (imports_a_private_module, "from re._parser import parse", "from ours import _helper"),
        (imports_a_private_module, "import _sre", "import os.path"),
        (imports_a_private_module, "import sre_parse", "import re"),
    ],
)
def test_an_offence_is_told_from_its_plain_neighbour(offends, bad, good):
    assert offences(bad, offends)
    assert not offences(good, offends)
