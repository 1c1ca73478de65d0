class LingxiError(Exception):
    """An expected failure. Its message says why, and what to do."""


class BusyError(LingxiError):
    def __init__(self, lock: str) -> None:
        super().__init__(f"Another lingxi process holds {lock}. Try again shortly.")


class DamagedError(LingxiError):
    """A file in the state is not what lingxi wrote."""

    def __init__(self, path: str, fault: object) -> None:
        super().__init__(f"{path} is damaged ({fault}). Mend it, or delete it to do without.")
