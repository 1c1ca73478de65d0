"""What a dry run prints."""

from lingxi_hooks.cli.output import dump, say
from lingxi_hooks.llm.protocol import Request


def show_requests(requests: list[Request], as_json: bool) -> None:
    if as_json:
        return dump([vars(request) for request in requests])
    for request in requests:
        say(
            f"=== {request.purpose}: system prompt",
            request.system,
            f"=== {request.purpose}: input",
            request.text,
            "",
        )
    if not requests:
        return say("Nothing would be sent.")
    return say(
        "Where extraction finds something, two more requests follow: "
        "its findings, then the nearest notes."
    )
