"""The MCP server. It runs outside a host's sandbox, which is how the skills write from there."""

import json
import os
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, Literal, ParamSpec

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, ToolAnnotations

from lingxi_hooks import __version__, config, hosts
from lingxi_hooks.cli.connection import PAUSED, Server
from lingxi_hooks.deliver import brief
from lingxi_hooks.errors import LingxiError
from lingxi_hooks.exchange import agents_md
from lingxi_hooks.hosts import HOSTS
from lingxi_hooks.learn import agents
from lingxi_hooks.memory.payload import Scope, validate
from lingxi_hooks.memory.store import Store
from lingxi_hooks.review import elicitation, habits, inbox, matrix, waiting
from lingxi_hooks.review.questions import Questions, choice, earlier_decision, valid_answers
from lingxi_hooks.search import intents, rank
from lingxi_hooks.secrets import scrub, scrub_all
from lingxi_hooks.state.opening import is_paused, open_place
from lingxi_hooks.workflow import init, reader, vet
from lingxi_hooks.workflow.task import save as save_task
from lingxi_hooks.workflow.task import shortlist

Arguments = ParamSpec("Arguments")

server = Server("lingxi", version=__version__, log_level="ERROR")

# A host may ask before it runs a tool, unless that is marked as neither destructive nor open to
# the world.
_ADDS = ToolAnnotations(destructive_hint=False, open_world_hint=False)
_READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=False)
_SENDS = ToolAnnotations(destructive_hint=False, open_world_hint=True)
_NEEDS_APPROVAL = ToolAnnotations(destructive_hint=True, open_world_hint=False)


def _tool(
    annotations: ToolAnnotations, name: str = "", description: str = ""
) -> Callable[[Callable[Arguments, Awaitable[Any]]], object]:
    def register(function: Callable[Arguments, Awaitable[Any]]) -> object:
        @wraps(function)
        async def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
            remarks: list[str] = []
            try:
                with agents_md.kept_current(remarks.append):
                    result = await function(*args, **kwargs)
            except (LingxiError, OSError) as error:
                raise ToolError(scrub(str(error))) from None
            if isinstance(result, InputRequiredResult):
                return result
            return _reply(scrub_all(result), scrub("\n".join(remarks)))

        add = server.tool(
            name or None,
            description=description or None,
            annotations=annotations,
            structured_output=False,
        )
        return add(guarded)

    return register


def _reply(result: object, remarks: str) -> CallToolResult:
    """Only a host that needs it gets an object too: the others would show it instead."""
    texts = filter(None, [json.dumps(result, ensure_ascii=False), remarks])
    reply = CallToolResult(content=[TextContent(text=text) for text in texts])
    strict = [host for host in hosts.every() if not host.takes_lists_from_mcp]
    is_strict = any(os.environ.get(name) for host in strict for name in host.agent_variables)
    if is_strict and not isinstance(result, dict):
        reply.structured_content = {"result": result}
    return reply


def _store() -> Store:
    place = open_place()
    if is_paused(place):
        raise LingxiError(PAUSED)
    return Store(place)


def _recipients(named: str | None, ctx: Context[Any, Any]) -> tuple[str, ...]:
    """Unless named, the recipient is the user's setting, or else the client that is calling."""
    client = ctx.session.client_params.client_info.name.lower() if ctx.session.client_params else ""
    name = (
        named
        or config.load(open_place()).recipient
        or next((host for host in HOSTS if host in client), client)
    )
    return (name.lower(),)


@_tool(_ADDS)
async def write(payloads: list[dict[str, Any]]) -> Any:
    """Store rules in the repository's memory. Each payload needs scene, choice, one_liner and
    source ("remember"), and should have evidence (the user's exact words; without them it waits in
    the inbox), a gist (the rule in 70 characters), about 14 examples (requests where the rule
    applies) and, if one act calls for the rule, triggers (command, tool, added, error). The
    reply lists near
    neighbours: to merge with or supersede one, send the payload again with action and target."""
    return agents.write(_store(), validate(payloads), by_agent=True)


@_tool(_READS)
async def recall_taste(
    question: str,
    ctx: Context[Any, Any],
    recipient: str | None = None,
    scope: Scope | Literal["all"] | None = None,
) -> Any:
    """Find how the user decided similar things: rules from the memory, and their earlier answers.
    Judge which apply. `recipient` is the agent to recall for; `scope` keeps to one part of the
    memory."""
    store = _store()
    matches = rank.rank(store.index, question, store.place.root, _recipients(recipient, ctx))
    chosen = intents.choose(
        [match for match in matches if scope in (None, "all", match.rule.scope)], "task"
    )
    answers = valid_answers(store, question, 0.3) if scope in (None, "all", "local") else []
    return {
        "notes": [intents.describe(match.rule) for match in chosen[:5]],
        "earlier_answers": answers,
    }


@_tool(_ADDS)
async def record_taste(
    question: str, answer: str, recipient: str | None = None, tags: list[str] | None = None
) -> Any:
    """Keep a lasting decision of the user's. Give `answer` in their exact words; otherwise it waits
    in their inbox. With `recipient`, only that agent is told of it."""
    return agents.write(
        _store(), [choice(question, answer, recipients=recipient, tags=tags)], by_agent=True
    )[0]


@_tool(
    _READS,
    description=(
        f"The rules that this agent ({', '.join(HOSTS)} or any other name) "
        "should know before any work."
    ),
)
async def get_coaching_brief(recipient: str) -> Any:
    index, names = _store().index, (recipient.lower(),)
    rules = [rule for rule in index.live() if rule.is_for(names)]
    rules.sort(key=lambda rule: (not rule.always, not rule.recipients, -rule.confidence, rule.id))
    kept = brief.fit(rules[:20], 3 * brief.BRIEF_BYTES)
    return {"brief": brief.render(kept), "more_notes": len(rules) - len(kept)}


@_tool(_ADDS)
async def ask_operator(
    question: str,
    ctx: Context[Any, Any],
    options: list[str] | None = None,
    context: str | None = None,
    tags: list[str] | None = None,
    ask_anyway: bool = False,
) -> Any:
    """Ask the user for a decision, and wait up to five minutes. If they have decided this before,
    that is returned instead; set `ask_anyway` only if it does not settle the question."""
    store = _store()
    questions = Questions(store.place)
    if resumed := elicitation.resumed(ctx):
        asked = questions.get(resumed)
    elif not ask_anyway and (earlier := earlier_decision(store, question, options or [])):
        return {"status": "earlier_decision", **earlier}
    else:
        asked = questions.open(question=question, options=options, context=context, tags=tags)
    channels = []
    settings = config.load(store.place)
    if matrix.is_set_up(settings):  # a dialog would hold the call up where nobody is at the screen
        channels.append(matrix.ask(settings, questions, asked))
    elif elicitation.is_offered(ctx):
        if elicitation.goes_by_retry(ctx) and not resumed:
            return elicitation.request(asked)
        channels.append(elicitation.ask(ctx, questions, asked))
    return await waiting.wait(questions, asked, settings.ask_seconds, *channels)


@_tool(_READS)
async def init_drafts() -> Any:
    """For the init skill: the user's habits, what it costs to read their past conversations, draft
    rules, and questions to ask."""
    return init.material(_store())


@_tool(_SENDS)
async def init_read() -> Any:
    """For the init skill, once the user has agreed to the estimate: have a model read their past
    conversations. It goes on in the background; the reply is that of `init_drafts`."""
    place = _store().place
    agents.require_leave_to_read(place)
    await reader.read(place)
    return init.material(_store())


@_tool(_READS)
async def task_notes(request: str) -> Any:
    """For the task skill: the notes that may shape a request, and the existing tasks."""
    return shortlist(_store(), request)


@_tool(_ADDS)
async def task_write(task: dict[str, Any]) -> Any:
    """For the task skill: validate a task and store it. All gaps come back in one reply."""
    return save_task(_store(), task, by_agent=True)


@_tool(_READS, "vet")
async def vet_task(task: str | int = "", judgment: dict[str, Any] | None = None) -> Any:
    """For the vet skill: a task's gaps, the notes that it ignores, and the verdict. `task` is its
    number."""
    return vet.vet(_store(), str(task), judgment)


@_tool(_READS, "inbox")
async def list_inbox() -> Any:
    """For the inbox skill: the notes that wait for the user."""
    store = _store()
    return [item.public(store) for item in inbox.items(store)[:30]]


@_tool(_NEEDS_APPROVAL)
async def inbox_decide(
    id: str, decision: inbox.Review, quote: bool = True, one_liner: str = ""
) -> Any:
    """For the inbox and init skills: carry out what the user decided about one note. `quote` false
    leaves their words out of a published note; `one_liner` is their new wording, if any."""
    store = _store()
    is_answered = not one_liner and habits.is_answered_in_init(store, [(id, decision)])
    own_act = agents.require_review(store.place, [id], is_answered=is_answered)
    if one_liner:
        inbox.reword(store, id, one_liner, own_act=own_act)
    return inbox.decide(store, id, decision, quote=quote, own_act=own_act)
