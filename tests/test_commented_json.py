"""JSON with comments keeps them, whatever happens to its data."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.formats import jsonctext

VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "a", "http://b", "/* c", '"', "\\", "{", ":"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab:{"), inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)


@pytest.mark.parametrize(
    "text",
    [
        '// top\n{\n  // why\n  "a": 1, // one\n  "b": [2 /* two */] // last\n}\n// end\n',
        '{\n  "url": "http://x/*y*/"\n  // "old": true\n}\n',
        '/* a\n   b */ {"a": /* in */ 1}',
        '{\n  "a": {\n    "b": 1\n  } // c\n}\n',
    ],
)
def test_an_entry_can_be_added_and_taken_out_again(text):
    data = jsonctext.parse(text)
    more = data | {"hooks": {"x": [1]}}

    added = jsonctext.rewrite(text, more)

    assert jsonctext.parse(added) == more
    assert jsonctext.rewrite(added, data) == text


@given(OBJECTS, OBJECTS, st.sampled_from([' // it\'s "@", {', " /* @ // */"]))
def test_no_comment_is_lost_or_becomes_data(old, new, comment):
    lines = json.dumps(old, indent=1).split("\n")
    text = "".join(f"{line}{comment}\n" for line in lines)

    rewritten = jsonctext.rewrite(text, new)

    assert (jsonctext.parse(text), jsonctext.parse(rewritten)) == (old, new)
    assert rewritten.count(comment) == len(lines)


@pytest.mark.parametrize("text", ['{"a": 1 /* open', '{"a": 1,}', "[] // a list"])
def test_what_is_no_object_without_its_comments_is_refused(text):
    with pytest.raises(ValueError, match=r"Expecting|no object|Illegal"):
        jsonctext.parse(text)
