"""The archive: a ZIP file with a manifest. It is checked whole before anything in it is used."""

import json
import lzma
import os
import stat
import zlib
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel, Field, ValidationError

from lingxi_hooks.backup import contents
from lingxi_hooks.backup.repository import Repository
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import remove, temporary
from lingxi_hooks.state.label import FORMAT

MANIFEST = "lingxi-backup.json"
LAYOUT = 1
MOST_BYTES, MOST_FILES = 250_000_000, 200_000
_UNREADABLE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)


class Manifest(BaseModel):
    layout: int = LAYOUT
    format: int = Field(FORMAT, ge=2)
    """That of the state files."""
    saved_at: float = Field(ge=0, lt=1e11)
    home: str
    """The user's home folder, under which the hosts keep their transcripts."""
    repositories: list[Repository] = Field(max_length=1000)
    files: list[str]


@dataclass
class Archive:
    manifest: Manifest
    files: dict[str, bytes]


def write(path: Path, archive: Archive) -> None:
    """Whole or not at all, and for its owner's eyes from the first byte."""
    files = {MANIFEST: json.dumps(archive.manifest.model_dump(), indent=1).encode()} | archive.files
    if _is_too_large(sum(map(len, files.values())), len(files)):
        raise LingxiError(f"Nothing was saved: {_limits()}. Save fewer repositories in one file.")
    scratch = temporary(path)
    try:
        with open(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED) as zipped:
                for name, data in files.items():
                    zipped.writestr(name, data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(scratch, path)
    finally:
        remove(scratch)


def read(path: Path) -> Archive:
    if not path.is_file():
        raise LingxiError(f"There is no file {path}. Name one that `lingxi backup` wrote.")
    if _is_too_large(path.stat().st_size, 1):
        raise refusal(path, f"is too large: {_limits()}")
    with path.open("rb") as file:
        try:
            with ZipFile(file) as zipped:
                return _unpack(path, zipped)
        except _UNREADABLE as error:
            raise refusal(path, f"is damaged, or is no lingxi backup ({error})") from None


def refusal(path: Path, fault: str, advice: str = "Use another backup") -> LingxiError:
    return LingxiError(f"Nothing was changed: {path} {fault}. {advice}.")


def _is_too_large(size: int, files: int) -> bool:
    return size > MOST_BYTES or files > MOST_FILES


def _limits() -> str:
    return f"a backup holds at most {MOST_BYTES:,} bytes, in {MOST_FILES:,} files"


def _unpack(path: Path, zipped: ZipFile) -> Archive:
    members = [member for member in zipped.infolist() if not member.is_dir()]
    if _is_too_large(sum(member.file_size for member in members), len(members)):
        raise refusal(path, f"is too large: {_limits()}")
    if MANIFEST not in zipped.namelist():
        raise refusal(path, "is no lingxi backup", "Name a file that `lingxi backup` wrote")
    manifest = _manifest(path, _data(zipped, zipped.getinfo(MANIFEST)))
    members.remove(zipped.getinfo(MANIFEST))
    for member in members:
        is_a_link = stat.S_ISLNK(member.external_attr >> 16)
        if is_a_link or not contents.is_known(member.filename, len(manifest.repositories)):
            raise refusal(path, f"holds {member.filename[:200]!r}, which has no place in a backup")
    if sorted(member.filename for member in members) != sorted(set(manifest.files)):
        raise refusal(path, "is damaged (its files are not those that it lists)")
    return Archive(manifest, {member.filename: _data(zipped, member) for member in members})


def _data(zipped: ZipFile, member: ZipInfo) -> bytes:
    with zipped.open(member) as file:  # no more is unpacked than it declares
        return file.read(member.file_size + 1)


def _manifest(path: Path, data: bytes) -> Manifest:
    values = json.loads(data)
    if not isinstance(values, dict):
        raise ValueError("its manifest is no object")
    for key, known in (("layout", LAYOUT), ("format", FORMAT)):
        if isinstance(values.get(key), int) and values[key] > known:
            raise refusal(path, "was written by a newer lingxi", "Upgrade lingxi")
    try:
        return Manifest.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"`{first['loc'][0]}` in its manifest: {first['msg']}") from None
