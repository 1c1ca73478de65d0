"""A GitHub on loopback, for the real `gh`. It answers as GitHub's REST documentation says.

`gh` speaks plain HTTP to the host github.localhost, and is given this server as its proxy.
"""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from lingxi_hooks.text import timestamp

URL = "http://github.localhost/acme/shop"
API = "http://api.github.localhost"
TOKEN = "dummy"
RESET = 2_000_000_000
RATE_LIMIT = (
    403,
    {"message": "API rate limit exceeded for user ID 1."},
    {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(RESET)},
)


class GitHub:
    def __init__(self):
        self.comments, self.requests = [], []
        self.roles = {"lead": "admin", "dev": "write", "reader": "read", "checker[bot]": "write"}
        self.most_per_page = 100
        self.interfere = lambda path, query: None
        """Called at each request. What it returns is the answer."""
        self._start = int(time.time())
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        proxy = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"GH_HOST": "github.localhost", "GH_TOKEN": TOKEN}
        self.env |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": "127.0.0.1"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def comment(self, pull_request, body, login="lead", *, days_ago=3, at=None):
        """Each is a second later than the last. Every author is a MEMBER, whatever they may do."""
        number = 2_345_678_900 + len(self.comments)
        when = timestamp(at or self._start - days_ago * 86400 + len(self.comments))
        user = login and {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        comment = {
            "id": number,
            "user": user,
            "author_association": "MEMBER",
            "body": body,
            "path": "src/orders.py",
            "diff_hunk": "@@ -1,2 +1,2 @@\n-old\n+words of the diff hunk",
            "html_url": f"{URL}/pull/{pull_request}#discussion_r{number}",
            "pull_request_url": f"{API}/repos/acme/shop/pulls/{pull_request}",
            "created_at": when,
            "updated_at": when,
        }
        self.comments.append(comment)
        return comment

    def edit(self, comment, body):
        comment |= {"body": body, "updated_at": timestamp(time.time())}

    def answer(self, path, query, authorization):
        self.requests.append((path, query))
        if authorization != f"token {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if answer := self.interfere(path, query):
            return answer
        if path == "/graphql":
            return 200, {"data": {"repository": {"url": URL}}}, {}
        if path == "/repos/acme/shop/pulls/comments":
            return self._page(query)
        asked = re.fullmatch(r"/repos/acme/shop/collaborators/(.+)/permission", path)
        if asked and asked[1] in self.roles:
            return 200, {"permission": self.roles[asked[1]]}, {}
        return 404, {"message": "Not Found"}, {}

    def _page(self, query):
        key = {"updated": "updated_at", "created": "created_at"}.get(query.get("sort"), "id")
        found = [one for one in self.comments if one["updated_at"] > query.get("since", "")]
        found.sort(key=lambda one: one[key], reverse=query.get("direction") == "desc")
        size = min(int(query.get("per_page", 30)), self.most_per_page)
        page, last = int(query.get("page", 1)), -(-len(found) // size)
        pages = {"prev": page - 1} if page > 1 else {}
        if page < last:
            pages |= {"next": page + 1, "last": last}
        links = ", ".join(
            f'<{API}/repositories/1/pulls/comments?{urlencode(query | {"page": n})}>; rel="{name}"'
            for name, n in pages.items()
        )
        return 200, found[(page - 1) * size : page * size], {"Link": links} if links else {}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        status, content, headers = self.server.github.answer(
            url.path, dict(parse_qsl(url.query)), self.headers.get("Authorization")
        )
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET
