import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingxi_hooks.errors import BusyError
from lingxi_hooks.locks import locked
from lingxi_hooks.posix import Flock
from lingxi_hooks.state import damage
from lingxi_hooks.state.conversation import ConversationRecord

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=2),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner, max_size=2)
    ),
    max_leaves=5,
)


@given(st.sampled_from([*damage.FILES, *damage.LOGS]), st.data())
def test_any_json_is_refused_or_survives_a_round_trip(kind, data):
    names = st.sampled_from([*kind.__annotations__, "unknown", "NAME", "save"])
    values = data.draw(st.dictionaries(names, JSON, max_size=2))
    with suppress(ValueError):
        stored = kind.from_json(values)
        assert kind.from_json(json.loads(json.dumps(stored.to_json()))) == stored
        assert values.keys() <= stored.to_json(defaults=True).keys()


def test_no_two_share_a_default():
    ConversationRecord().give("", "MEM-1", "A rule.")
    assert ConversationRecord().to_json() == ConversationRecord().given == {}


@pytest.mark.parametrize(("first", "second"), [(locked, Flock), (Flock, locked)])
def test_filelock_and_a_bare_flock_exclude_each_other(tmp_path, first, second):
    path = str(tmp_path / "locks/one")
    for _ in range(2):
        with first(path, wait=0), pytest.raises(BusyError), second(path, wait=0):
            pass
        with second(path, wait=0):
            pass
