"""`lingxi distill --reviews`."""

from lingxi_hooks import config
from lingxi_hooks.cli.output import dump, say, warn
from lingxi_hooks.cli.preview import show_requests
from lingxi_hooks.config import Config
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.learn.reviews.github import GitHub, GitHubError
from lingxi_hooks.learn.reviews.job import ReviewJob
from lingxi_hooks.llm.budget import Budget
from lingxi_hooks.llm.model import Model, backend_for, who_pays, why_no_backend
from lingxi_hooks.llm.protocol import ModelError
from lingxi_hooks.locks import locked
from lingxi_hooks.memory.store import Store
from lingxi_hooks.place import Place
from lingxi_hooks.text import count

_LEFT_OUT = {
    "bots": "by bots",
    "no_write_access": "by people without write access",
    "no_words": "with nothing to learn from, such as thanks or only code",
}


def preview(place: Place, *, backfill: bool, as_json: bool) -> None:
    settings, github = config.load(place), GitHub(place.root)
    job = ReviewJob(Store(place), settings, github, backfill=backfill)
    requests = list(job.requests())
    warn(why_no_backend(settings, "") or _who_reads(settings, github), *_remarks(job))
    show_requests(requests, as_json)


def learn(place: Place, *, backfill: bool, as_json: bool) -> None:
    settings = config.load(place)
    if reason := why_no_backend(settings, ""):
        raise LingxiError(f"No review comments were read. {reason}")
    github = GitHub(place.root)
    warn(_who_reads(settings, github))
    caps = settings.max_calls_per_run, settings.max_calls_per_day
    asker = Model(backend_for(settings), Budget(place, "capture", *caps, insist=True))
    again = "lingxi distill --reviews --backfill" if backfill else "lingxi distill --reviews"
    advice, failures = f"Nothing is lost: `{again}` goes on from here.", []
    with locked(place.lock("worker"), wait=120):
        job = ReviewJob(Store(place), settings, github, backfill=backfill)
        try:
            job.run(asker)
        except (ModelError, GitHubError) as error:
            if isinstance(error, ModelError) and error.kind == "budget":
                job.remarks += [str(error), advice]
            else:
                failures.append(str(error))
    if as_json:
        dump(_public(job, asker) | {"repository": github.url, "failures": failures})
    else:
        _tell(job, asker)
    if failures:
        raise LingxiError("\n".join([*failures, advice]))


def _who_reads(settings: Config, github: GitHub) -> str:
    name = backend_for(settings).name
    payer = who_pays(settings.model_copy(update={"backend": name}))
    return f"The review comments of {github.name} go to the backend `{name}`. Paid by: {payer}."


def _remarks(job: ReviewJob) -> list[str]:
    left_out = job.source.left_out
    return [
        *(f"Left out {count(n, 'comment')} {_LEFT_OUT[why]}." for why, n in left_out.items()),
        *job.remarks,
    ]


def _pull_requests(job: ReviewJob) -> int:
    return len({turn.pull_request for turn in job.read})


def _public(job: ReviewJob, asker: Model) -> dict[str, object]:
    return {
        "conversations": _pull_requests(job),
        "comments": len(job.read),
        "left_out": {why: job.source.left_out[why] for why in _LEFT_OUT},
        "outcomes": [outcome.public() for outcome in job.outcomes],
        "enriched": 0,
        "remarks": job.remarks,
        "backend": asker.backend.name,
        "calls": asker.budget.calls,
    }


def _tell(job: ReviewJob, asker: Model) -> None:
    say(*map(str, job.outcomes), *_remarks(job))
    read = f"{count(len(job.read), 'comment')} on {count(_pull_requests(job), 'pull request')}"
    say(f"{read}, {count(asker.budget.calls, 'model call')}.")
    if any(outcome.action == "waiting" for outcome in job.outcomes):
        say("Decide with: lingxi inbox")
