"""What the fixture's user taught and said. The tests know its notes by these words."""

from tests.support.teacher import MONEY, NOSE, PYTEST, UTC, Lesson, Teacher

FLOATS = "Never call float() in billing code."
PIP = "Install packages with uv, not pip."
SUITE = "Run the suite after changing the API."
TONE = "Answer in short, plain sentences."
LICENCE = "Every source file starts with the licence header."
SANDBOX = "Point the payment client at the sandbox while developing."
FORGOTTEN = "Wrap commit messages at sixty columns."
MIGRATIONS = "Every schema migration needs a rollback step."
GUESS = "Cache product pages for five minutes."
SPELLING = "Essays follow British spelling."
FOOTNOTES = "Cite sources in footnotes."
SEEDS = "Fix the random seed in every experiment."
REQUEST = "feature flags are removed within a month"
DRAFTED = "Point the payment client at the test gateway while developing."
OPEN_QUESTION = "Which queue should the mailer use?"
ANSWERED_QUESTION, ANSWER = "Which region hosts the backups?", "Frankfurt, always"

SQUASH = Lesson("squash before merging", "Squash a branch into one commit when merging.")
HISTORY = Lesson(
    "keep the history", "Pull requests land with their full history intact.", reverses=SQUASH.rule
)
ENRICHED = Lesson("licence header", LICENCE, ["create a module for coupons", "scaffold a service"])
LOGGING = Lesson("never log card numbers, not even masked", "Keep card numbers out of the logs.")
RETRIES = Lesson("webhooks must always retry with backoff", "Retry webhooks with backoff.")
SLUGS = Lesson("product urls always use slugs, never ids", "Product URLs hold slugs.")
MARGINS = Lesson("essays never have more than three headings", "An essay has three headings.")

FAILED = {
    "claude": "never rename a public endpoint without a redirect",
    "codex": "always paginate the admin tables",
}
PRIVATE = {
    "marked": "never mention the merger in a commit",
    "here": "always keep the salary sheet out of the repository",
    "everywhere": "never copy the audit findings into tickets",
    "still": "always hide the unpublished results",
}


def teacher():
    lessons = [MONEY, UTC, NOSE, PYTEST, SQUASH, HISTORY, ENRICHED]
    return Teacher(*lessons, LOGGING, RETRIES, SLUGS, MARGINS)
