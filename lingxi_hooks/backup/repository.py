"""Knowing a repository again, in a clone at any path."""

import hashlib
import os
import re
from typing import Self

from pydantic import BaseModel

from lingxi_hooks.git import git
from lingxi_hooks.place import Place


class Repository(BaseModel):
    root: str
    marks: list[str] = []
    """Its first commits, and digests of its remotes: a shallow clone lacks the former."""
    checkouts: list[str] = []
    tracked: list[str] = []
    """The ids of its tracked notes."""

    @classmethod
    def at(cls, place: Place) -> Self:
        if not place.git:
            return cls(root=place.root)
        # Status 128: there is no commit yet. Status 1: there is no remote.
        first = git(place.root, "rev-list", "--max-parents=0", "HEAD", "--", allowed=(0, 128))
        remotes = git(place.root, "config", "--get-regexp", r"^remote\..*\.url$", allowed=(0, 1))
        urls = [line.partition(" ")[2] for line in remotes.splitlines()]
        return cls(root=place.main_root, marks=[*first.split(), *map(_digest_of_remote, urls)])

    def is_same(self, other: "Repository") -> bool:
        if self.marks and other.marks:
            return not set(self.marks).isdisjoint(other.marks)
        return os.path.basename(self.root) == os.path.basename(other.root)


def _digest_of_remote(url: str) -> str:
    """The same over SSH and HTTPS, and without the login."""
    address = re.sub(r"^(\w+://)?([^/]*@)?", "", url).replace(":", "/")
    return hashlib.sha256(address.rstrip("/").removesuffix(".git").encode()).hexdigest()
