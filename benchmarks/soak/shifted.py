"""A hook or a worker whose clock is off.

python -m benchmarks.soak.shifted SECONDS hook|worker ROOT HOST
"""

import sys
import time

from lingxi_hooks import worker
from lingxi_hooks.hook import main as hook
from lingxi_hooks.locks import locked
from lingxi_hooks.place import Place

if __name__ == "__main__":
    seconds, kind, root, host = sys.argv[1:]
    true_time = time.time
    time.time = lambda: true_time() + float(seconds)
    if kind == "hook":
        hook.main([host])
    with locked(Place(root).lock("worker"), wait=600):
        worker.work(Place(root), host)
