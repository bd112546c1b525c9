"""`serve`, which puts the page in a browser."""

import io
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from polypuzzle.cli.console import emit, say, warn

WHITE_ON_BLACK, PLAIN = "\x1b[38;5;231;48;5;16m", "\x1b[0m"  # colours that no theme changes


def serve(
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="The port to listen on.  [default: the last one]"
        ),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where puzzles are kept.  [default: your data folder]"),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the address, and do not open it.")
    ] = False,
    phone: Annotated[
        bool,
        typer.Option("--phone", help="Also listen on the home network, and print a QR code."),
    ] = False,
) -> None:
    """Solve puzzles in a browser, on this computer or a phone.

    Ctrl-C stops the server. Your puzzles are kept, and its address stays the same.
    """
    import webbrowser

    from platformdirs import user_data_path

    from polypuzzle.model import InputError
    from polypuzzle.web import network, server

    home = network.home_addresses() if phone else []
    if phone and not home:
        raise InputError("this computer is on no home network. Join the phone's Wi-Fi first.")

    kept = folder or user_data_path("polypuzzle", appauthor=False)

    def ready(addresses: list[str], ticket: str) -> None:
        here, *elsewhere = addresses
        say(f"The page is at {here}")
        if elsewhere:
            _invite(elsewhere)
        say(f"Ctrl-C stops it. Your puzzles are kept in {kept}")
        if not no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[ticket], daemon=True).start()

    server.serve(kept, port, home, ready, warn)


def _invite(addresses: list[str]) -> None:
    import segno

    say("", "On a phone on the same Wi-Fi, scan this code:", "")
    segno.make_qr(addresses[0]).terminal(code := io.StringIO(), compact=True)
    start, end = (WHITE_ON_BLACK, PLAIN) if sys.stdout.isatty() else ("", "")
    emit("".join(f"{start}{line}{end}\n" for line in code.getvalue().splitlines()).encode())
    say("", *(f"or open {address}" for address in addresses), "")
