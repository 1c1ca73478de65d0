"""A note's text while the user edits it, so that a mistake never replaces a working note."""

import os

from lingxi_hooks.files import remove, write_text
from lingxi_hooks.place import Place


class Draft:
    def __init__(self, place: Place, note_id: str) -> None:
        self.path = place.at("drafts", note_id + ".md")
        self.base = place.at("drafts", note_id + ".base")
        """The note as it was when the draft was made."""

    def exists(self) -> bool:
        return os.path.exists(self.path) and os.path.exists(self.base)

    def write(self, text: str, base: str) -> None:
        write_text(self.path, text)
        write_text(self.base, base)

    def remove(self) -> None:
        remove(self.path)
        remove(self.base)
