"""`serve`, which puts the page in a browser."""

import threading
from typing import Annotated

import typer

from polypuzzle.cli.console import say


def serve(
    port: Annotated[
        int | None,
        typer.Option(
            min=0, max=65535, metavar="N", help="The port to listen on.  [default: a free one]"
        ),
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

    Ctrl-C stops the server, and removes the files that it was sent.
    """
    import webbrowser

    from polypuzzle.model import InputError
    from polypuzzle.web import network, server

    home = network.home_addresses() if phone else []
    if phone and not home:
        raise InputError("this computer is on no home network. Join the phone's Wi-Fi first.")

    def ready(addresses: list[str]) -> None:
        here, *elsewhere = addresses
        say(f"The page is at {here}")
        if elsewhere:
            _invite(elsewhere)
        say("Ctrl-C stops it, and removes the files that it was sent.")
        if not no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[here], daemon=True).start()

    server.serve(port or 0, home, ready)


def _invite(addresses: list[str]) -> None:
    import segno

    say("", "On a phone on the same Wi-Fi, scan this code:", "")
    segno.make_qr(addresses[0]).terminal(compact=True)
    say("", *(f"or open {address}" for address in addresses), "")
