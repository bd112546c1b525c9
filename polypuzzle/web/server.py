"""Listening, and tidying up afterwards."""

import asyncio
import logging
import os
import secrets
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import uvicorn

from polypuzzle.files import Warn
from polypuzzle.model import InputError
from polypuzzle.web import jobs
from polypuzzle.web.guard import Guard
from polypuzzle.web.routes import Routes
from polypuzzle.web.shelf import SECRET_BYTES, Shelf
from polypuzzle.web.worker import Workers

LOOPBACK = "127.0.0.1"
LAST_REQUESTS = 1  # seconds for requests under way to end, once the server is told to stop
ENDING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # each system has some of them


class QuietServer(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Requests that are cut short now are no fault, and get no traceback."""
        logging.getLogger("uvicorn.error").disabled = True
        await super().shutdown(sockets)


def serve(
    folder: Path,
    port: int | None,
    home: Sequence[str],
    ready: Callable[[list[str], str], None],
    warn: Warn,
) -> None:
    """Serve the puzzles in `folder` until a signal ends it.

    It listens on loopback and on the `home` addresses: at `port`, at a free one if that is 0, or
    with None at the last one. `ready` is given the page's full address on each, that on loopback
    first, and an address without the secret that leads there once.
    """
    with ExitStack() as stack:
        shelf = stack.enter_context(Shelf(folder, Workers()))
        addresses, usual, listeners = (LOOPBACK, *home), shelf.access.port, []
        if port is None:
            with suppress(InputError):
                listeners = _listen(addresses, usual)
        listeners = list(map(stack.enter_context, listeners or _listen(addresses, port or 0)))
        used = listeners[0].getsockname()[1]
        if port is None and usual not in (0, used):
            warn(f"port {usual} is taken, so bookmarks will not work this time. --port moves them.")
        elif used != usual:
            shelf.remember(replace(shelf.access, port=used))

        prefix, ticket = f"/{shelf.access.secret}", f"/{secrets.token_urlsafe(SECRET_BYTES)}"
        suffix = "" if used == 80 else f":{used}"  # browsers leave that one out
        hosts = [name + suffix for name in (*addresses, "localhost")]
        server = QuietServer(
            uvicorn.Config(
                Guard(Routes(shelf).app(), hosts, prefix, ticket),
                http="h11",
                ws="none",
                lifespan="off",
                proxy_headers=False,
                server_header=False,
                log_level="error",
                timeout_graceful_shutdown=LAST_REQUESTS,
            )
        )
        # Uvicorn raises a signal again once it has stopped, which must not cut the tidying short.
        for number in (getattr(signal, name) for name in ENDING if hasattr(signal, name)):
            if signal.getsignal(number) is not signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, server.handle_exit))
        ready([f"http://{host}{prefix}/" for host in hosts[:-1]], f"http://{hosts[0]}{ticket}")
        asyncio.run(_run(server, listeners, shelf.workers))


def _listen(addresses: Sequence[str], port: int) -> list[socket.socket]:
    """On all the addresses at one port, or on none."""
    with ExitStack() as stack:
        listeners = []
        for address in addresses:
            try:
                listeners.append(stack.enter_context(socket.create_server((address, port))))
            except OSError as error:
                cause = os.strerror(error.errno or 0).lower()
                advice = "Choose another --port, or leave it out."
                raise InputError(f"cannot listen on {address}:{port}: {cause}. {advice}") from None
            port = listeners[0].getsockname()[1]
        stack.pop_all()
    return listeners


async def _run(server: uvicorn.Server, listeners: list[socket.socket], workers: Workers) -> None:
    preparing = asyncio.gather(
        workers.reader.run(jobs.prepare_reader),
        workers.searcher.run(jobs.prepare_search),
        workers.helper.run(jobs.prepare_reader),
        return_exceptions=True,  # a job that fails for the same cause will say so
    )
    try:
        await server.serve(listeners)
    finally:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(preparing, *others, return_exceptions=True)
        for worker in vars(workers).values():
            worker.end()
