"""The Python that lingxi runs on, kept apart from that of the project at hand.

This is loaded before the import path is safe, so it imports only what every Python has loaded.
"""

import os
import sys

import lingxi_hooks

FLAGS = "-IS"
"""-I ignores the PYTHON variables, the user's site and the working folder. -S puts off `site`."""


def command(module: str) -> list[str]:
    """One that runs a module of ours, with the standard library and then `libraries` to import."""
    code = (
        f"import runpy, site, sys; sys.path += {libraries()!a}; site.main(); "
        f"runpy.run_module({module!a}, run_name='__main__', alter_sys=True)"
    )
    return [sys.executable, FLAGS, "-c", code]


def isolate(module: str) -> None:
    """Unless this process is isolated, replace it with one that is, and that runs the module."""
    if not sys.flags.isolated:
        os.execv(sys.executable, [*command(module), *sys.argv[1:]])


def environment() -> dict[str, str]:
    """For a program that we start for ourselves, which may be written in Python too."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def libraries() -> list[str]:
    """The folder that holds our package, and those into which its dependencies were installed."""
    own = os.path.dirname(os.path.dirname(os.path.abspath(lingxi_hooks.__file__)))
    installed = [folder for folder in sys.path if folder.endswith("-packages")]
    foreign = _foreign_folders()
    return list(dict.fromkeys([own, *(folder for folder in installed if folder not in foreign)]))


def _foreign_folders() -> set[str]:
    """What PYTHONPATH and the user's site have added, unless lingxi was installed that way."""
    if sys.flags.isolated:
        return set()
    import site

    named = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    foreign = set()
    for folders in (named, [site.getusersitepackages()]):
        if not any(map(_holds_lingxi, folders)):
            foreign.update(folders)
    return foreign - set(site.getsitepackages())


def _holds_lingxi(folder: str) -> bool:
    """An installer leaves its record there, also for a package that stays in its clone."""
    try:
        return any(name.startswith("lingxi_hooks-") for name in os.listdir(folder))
    except OSError:
        return False
