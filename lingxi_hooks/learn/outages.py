"""Which failures of capture last, and so are worth a word to the user."""

from lingxi_hooks.errors import DamagedError
from lingxi_hooks.learn.run import Run
from lingxi_hooks.state.activity import Activity
from lingxi_hooks.state.spending import Spending

_LASTING_SECONDS = 600
"""A back-off that long follows a refused sign-in, a usage limit, or a second failure to connect."""


def note(run: Run, activity: Activity, failed_before: set[str]) -> None:
    """After a pass. `failed_before` holds the transcripts whose jobs had failed when it began."""
    if run.report.failures:
        activity.failure = run.report.failures[-1]
        activity.outage = _lasting_cause(run, failed_before) or activity.outage
    elif run.budget.calls:
        activity.failure = ""


def forget_if_over(activity: Activity) -> None:
    """Before a pass, since a command in the foreground may have succeeded meanwhile."""
    if not activity.failure:
        activity.outage, activity.told_of_outage = "", False


def _lasting_cause(run: Run, failed_before: set[str]) -> str:
    if run.config.unusable:
        return run.report.failures[0]
    try:
        waits = Spending.read(run.place).backing_off().values()
    except DamagedError as error:
        return str(error)
    causes = [wait.why for wait in waits if wait.seconds >= _LASTING_SECONDS]
    causes += [job.why for job in run.progress.having("failed") if job.path not in failed_before]
    return causes[0] if causes else ""
