"""Comparing what two settings mean."""

import json


def fingerprint(value: object) -> str:
    """Unlike `==`, this tells 1 from true, and finds NaN equal to itself."""
    return json.dumps(value, sort_keys=True, default=repr)


def same(one: object, other: object) -> bool:
    return fingerprint(one) == fingerprint(other)
