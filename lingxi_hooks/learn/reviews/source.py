"""Review comments as turns with an author: which of them count, and which of their words."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

from lingxi_hooks.hosts.conversation import Turn, clip
from lingxi_hooks.learn.extract import PART_CHARACTERS
from lingxi_hooks.learn.reviews.github import Comment, GitHub, GitHubError
from lingxi_hooks.search.turn import is_chatter
from lingxi_hooks.secrets import scrub
from lingxi_hooks.text import one_line, printable

PART_COMMENTS = 80
_COMMENT_CHARACTERS = 2000
_MARKDOWN = MarkdownIt()
# Markdown reads a bare diff hunk, and what stands between these tags, as ordinary paragraphs.
_PASTED = re.compile(
    r"(?ms)^@@ -\d[^\n]*(?:\n[ +\\-][^\n]*)*|^ {0,3}<(blockquote|details)\b.*?(?:</\1>|\Z)"
)
_HIDDEN = re.compile(r"(?s)<!--.*?(?:-->|\Z)")


def own_words(body: str) -> str:
    """Without quotations, suggestions and other code, diff hunks, HTML blocks and secrets."""
    tokens = _MARKDOWN.parse(_PASTED.sub("", scrub(printable(body))))
    paragraphs, depth = [], 0
    for token in tokens:
        if token.tag == "blockquote":
            depth += token.nesting
        elif token.type == "inline" and not depth:
            paragraphs.append(_HIDDEN.sub("", token.content))
    return clip("\n\n".join(paragraphs).strip(), _COMMENT_CHARACTERS)


@dataclass
class Part:
    """Turns for one request."""

    reaches: float
    """With these, all that was last changed before this time has been read."""
    turns: list[Turn] = field(default_factory=list)

    def is_full(self, most: int) -> bool:
        size = sum(len(turn.text) for turn in self.turns)
        return len(self.turns) >= most or size + _COMMENT_CHARACTERS > PART_CHARACTERS


class Reviews:
    def __init__(self, github: GitHub, seen: list[str]) -> None:
        self._github = github
        self._seen = set(seen)
        self.left_out: Counter[str] = Counter()

    def parts(self, since: float, until: float, most: int) -> Iterator[Part]:
        """Each is fetched when it is asked for, the first with `most` comments.

        If GitHub fails, what had come by then is still yielded.
        """
        part = Part(since)
        try:
            for comment in self._github.comments(since):
                changed_at = comment.updated_at.timestamp()
                if changed_at > until:
                    break
                if turn := self._turn(comment):
                    part.turns.append(turn)
                part.reaches = max(part.reaches, changed_at)
                if part.is_full(most):
                    yield part
                    part, most = Part(part.reaches), PART_COMMENTS
        except GitHubError:
            yield part
            raise
        yield part

    def _turn(self, comment: Comment) -> Turn | None:
        if (name := str(comment.id)) in self._seen:
            return None
        self._seen.add(name)
        user = comment.user
        if user and user.type == "Bot":
            self.left_out["bots"] += 1
        elif is_chatter(text := own_words(comment.body)):
            self.left_out["no_words"] += 1
        elif not user or not self._github.can_write(user.login):
            self.left_out["no_write_access"] += 1
        else:
            return Turn(
                name,
                text,
                comment.created_at.timestamp(),
                edited=[scrub(one_line(comment.path))[-200:]],
                author=one_line(user.login),
                link=self._github.link(comment),
                pull_request=comment.pull_request,
                replies_to=str(comment.in_reply_to_id or ""),
            )
        return None
