"""Settings: the user's file, the little that a repository may change, then the environment."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field, ValidationError

from lingxi_hooks import hosts
from lingxi_hooks.edits import Edit
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.files import read_text
from lingxi_hooks.formats import change_data
from lingxi_hooks.place import Place

if TYPE_CHECKING:  # a type checker cannot follow choices that come from the registry
    BackendName = str
else:
    BackendName = Literal["auto", *hosts.backends(), "anthropic", "openai", "none"]


class Config(BaseModel):
    backend: BackendName = "auto"
    model: str = ""
    models: dict[BackendName, str] = {}
    base_url: str = ""
    timeout_seconds: float = Field(180, gt=0)
    max_calls_per_run: int = Field(12, ge=0)
    max_calls_per_day: int = Field(60, ge=0)

    autonomy: Literal["local", "review", "publish"] = "local"
    interval_minutes: float = Field(30, ge=0)
    idle_minutes: float = Field(30, ge=0)
    lookback_days: float = Field(7, ge=0)
    capture_scripted: bool = False

    recipient: str = ""
    threshold: float | None = Field(None, gt=0, lt=1)
    max_notes: int = Field(3, ge=0, le=3)
    brief_bytes: int = Field(1200, ge=200, le=1200)
    start_bytes: int = Field(3000, ge=0, le=8000)
    second_look: bool = False
    second_look_model: str = ""
    second_look_models: dict[BackendName, str] = {}
    second_look_per_day: int = Field(200, ge=0)

    ask_seconds: float = Field(300, gt=0, le=300)
    matrix_homeserver_url: str = ""
    matrix_user_id: str = ""
    matrix_default_room: str = ""
    matrix_token_command: str = ""
    matrix_inbox: bool = False

    problems: list[str] = Field([], exclude=True)
    """What was wrong in the files, and left out."""
    unusable: bool = Field(False, exclude=True)
    """The user's choices could not be read, and defaults could send text against their will."""
    is_second_look: bool = Field(False, exclude=True)
    """The settings for the second look's model go first."""


# A clone is not trusted. These are all the keys that it may set, each with how its value meets
# the user's.
_REPOSITORY_KEYS: dict[str, Callable[[Any, Any], Any]] = {
    "threshold": lambda user, repository: repository,
    "max_notes": min,
    "brief_bytes": min,
    "start_bytes": min,
    "max_calls_per_run": min,
    "max_calls_per_day": min,
    "second_look_per_day": min,
    "lookback_days": min,
    "interval_minutes": max,
}
_VARIABLES = {
    "LINGXI_BACKEND": "backend",
    "LINGXI_MODEL": "model",
    "LINGXI_RECIPIENT": "recipient",
    "MATRIX_HOMESERVER_URL": "matrix_homeserver_url",
    "MATRIX_USER_ID": "matrix_user_id",
    "MATRIX_DEFAULT_ROOM": "matrix_default_room",
}


def user_file(place: Place) -> Path:
    return Path(place.home, "config.toml")


def load(place: Place, *, environment: bool = True) -> Config:
    """The settings in force. What is wrong is named in `problems`, never raised."""
    config = Config()
    try:
        _apply(config, _read(user_file(place)), str(user_file(place)))
    except LingxiError as error:
        config.problems.append(str(error))
        config.unusable = True
    try:
        path = Path(place.in_tree(".lingxi", "config.toml"))
        if path != user_file(place):
            _tighten(config, path)
    except LingxiError as error:
        config.problems.append(str(error))
    for variable, key in _VARIABLES.items():
        if environment and os.environ.get(variable):
            _apply(config, {key: os.environ[variable]}, variable)
            if key == "model":
                config.models = {}
    return config


def user_key_edit(place: Place, key: str, value: bool | str) -> Edit:
    _read(user_file(place))
    edit = Edit.of(user_file(place))
    change_data(edit, ".toml", lambda values: values.update({key: value}))
    return edit


def set_user_key(place: Place, key: str, value: bool | str) -> None:
    edit = user_key_edit(place, key, value)
    os.makedirs(place.home, 0o700, exist_ok=True)
    edit.save(place)


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path)) if path.is_file() else {}
    except (tomllib.TOMLDecodeError, OSError, RecursionError) as error:
        raise LingxiError(f"{path} cannot be read as TOML: {error}. Correct it.") from None


def _apply(config: Config, values: dict[str, Any], where: str) -> None:
    for key, value in values.items():
        if key not in Config.model_fields or Config.model_fields[key].exclude:
            config.problems.append(f"{where}: `{key}` is no setting. Settings are top-level keys.")
            continue
        try:
            setattr(config, key, getattr(Config.model_validate({key: value}), key))
        except ValidationError as error:
            config.problems.append(f"{where}: `{key}`: {error.errors()[0]['msg']}.")
            config.unusable = True


def _tighten(config: Config, path: Path) -> None:
    wanted = Config()
    values = _read(path)
    _apply(wanted, {key: values[key] for key in values if key in _REPOSITORY_KEYS}, str(path))
    config.problems += wanted.problems
    for key in values:
        if key not in _REPOSITORY_KEYS:
            config.problems.append(
                f"{path}: a repository may not set `{key}`; it is ignored. Remove it."
            )
        elif key in wanted.model_fields_set:
            setattr(config, key, _REPOSITORY_KEYS[key](getattr(config, key), getattr(wanted, key)))
