"""Listening, and tidying up afterwards."""

import asyncio
import logging
import os
import secrets
import signal
import socket
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import uvicorn

from polypuzzle.model import InputError
from polypuzzle.web import jobs
from polypuzzle.web.guard import Guard
from polypuzzle.web.routes import Routes
from polypuzzle.web.worker import Worker
from polypuzzle.web.workspace import Workers

LOOPBACK = "127.0.0.1"
SECRET_BYTES = 16
LAST_REQUESTS = 1  # seconds for requests under way to end, once the server is told to stop
ENDING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # each system has some of them


class QuietServer(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Requests that are cut short now are no fault, and get no traceback."""
        logging.getLogger("uvicorn.error").disabled = True
        await super().shutdown(sockets)


def serve(port: int, home: Sequence[str], ready: Callable[[list[str]], None]) -> None:
    """Serve the page until a signal ends it, and then remove its files.

    It listens on loopback and on the `home` addresses, at `port`, or at a free one if that is 0.
    With any `home` address, every request needs a secret. `ready` is given the page's full address
    on each, that on loopback first.
    """
    with ExitStack() as stack:
        listeners = []
        for address in (LOOPBACK, *home):
            listeners.append(stack.enter_context(_listen(address, port)))
            port = listeners[0].getsockname()[1]
        prefix = f"/{secrets.token_urlsafe(SECRET_BYTES)}" if home else ""
        suffix = "" if port == 80 else f":{port}"  # browsers leave that one out
        hosts = [name + suffix for name in (LOOPBACK, *home, "localhost")]

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="polypuzzle-")))
        routes = Routes(folder, Workers(Worker(), Worker()))
        server = QuietServer(
            uvicorn.Config(
                Guard(routes.app(), hosts, prefix),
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
        ready([f"http://{host}{prefix}/" for host in hosts[:-1]])
        asyncio.run(_run(server, listeners, routes.workers))


def _listen(address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise InputError(
            f"cannot listen on {address}:{port}: {cause}. Choose another --port, or leave it out."
        ) from None


async def _run(server: uvicorn.Server, listeners: list[socket.socket], workers: Workers) -> None:
    preparing = asyncio.gather(
        workers.reader.run(jobs.prepare_reader),
        workers.searcher.run(jobs.prepare_search),
        return_exceptions=True,  # a job that fails for the same cause will say so
    )
    try:
        await server.serve(listeners)
    finally:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(preparing, *others, return_exceptions=True)
        workers.reader.end()
        workers.searcher.end()
