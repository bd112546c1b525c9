"""Having kernels ready before the clock starts. On a first run they are compiled on all cores.

A *warm-up* is a module's function that uses some kernels on next to nothing. Numba compiles on one
thread at a time, so other processes run warm-ups too, and pass the code on through its cache.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from importlib import import_module

from numba.core import event

from backtrack.parallel import cores

WarmUp = Callable[[], None]

_loaded: set[WarmUp] = set()
_elsewhere: dict[WarmUp, subprocess.Popen[bytes]] = {}
_turn = threading.RLock()


class _Uncached(BaseException):
    """No `Exception`, which numba's cache would take for damage."""


class _Refusal(event.Listener):
    def __init__(self) -> None:
        self.thread = threading.current_thread()

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is self.thread:
            raise _Uncached

    def on_end(self, _: event.Event) -> None:
        pass


def loads(warm_up: WarmUp) -> bool:
    """Whether its kernels are ready without being compiled."""
    if warm_up not in _loaded:
        try:
            with event.install_listener("numba:compile", _Refusal()):
                warm_up()
        except _Uncached:
            return False
        _loaded.add(warm_up)
    return True


def begin(warm_ups: Sequence[WarmUp]) -> None:
    """Start on the first of these, on all cores but one."""
    with _turn:
        for warm_up in (each for each in warm_ups if each not in _elsewhere):
            if len(_elsewhere) < cores() - 1:
                program = f"from {__name__} import run; run()"
                _elsewhere[warm_up] = subprocess.Popen(
                    [sys.executable, "-P", "-c", program, warm_up.__module__, warm_up.__name__],
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )


def run() -> None:
    """The life of such a process. It ends at once if its input closes, as when its parent dies."""
    threading.Thread(target=lambda: os._exit(len(os.read(0, 1)))).start()
    gc.disable()
    try:
        getattr(import_module(sys.argv[1]), sys.argv[2])()
    finally:
        os._exit(0)


def ready(warm_ups: Sequence[WarmUp]) -> None:
    """Give the slowest first. Whatever another process fails to compile is compiled here."""
    with _turn:
        for unneeded in _elsewhere.keys() - warm_ups:
            _elsewhere.pop(unneeded).communicate()
        waiting = [each for each in warm_ups if each in _elsewhere or not loads(each)]
        begin(waiting[:-1])
        for warm_up in sorted(waiting, key=_elsewhere.__contains__):
            if warm_up in _elsewhere:
                _elsewhere[warm_up].wait()
                _elsewhere.pop(warm_up).communicate()
            warm_up()
            _loaded.add(warm_up)
