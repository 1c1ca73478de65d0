"""Answers events, one to a line, with whichever `lingxi_hooks` is first on the path."""

import json
import sys

from lingxi_hooks.hook.main import respond

if __name__ == "__main__":
    for line in sys.stdin:
        data, arguments = json.loads(line)
        print(json.dumps(respond(data.encode(), arguments)), flush=True)
