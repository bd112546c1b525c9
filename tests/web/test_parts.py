import asyncio
import io
import os
import signal
import socket
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polypuzzle.model import InputError
from polypuzzle.web import network, routes, server
from polypuzzle.web.shelf import Shelf
from polypuzzle.web.uploads import harmless, is_harmless, store
from polypuzzle.web.worker import Activity, Worker, Workers
from tests.conftest import SAMPLES
from tests.web import chores

serve = import_module("polypuzzle.cli.serve")


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("Großvaters Rätsel (2).JPG", "Großvaters Rätsel (2).JPG"),
        ("../../.bashrc", "file.bashrc"),
        ("C:\\Users\\me\\scan.png", "scan.png"),
        ("<b>\n.svg", "_b__.svg"),
        ("..", "file"),
        ("NUL.txt", "_NUL.txt"),
    ],
)
def test_a_name_stays_recognisable(name, kept):
    assert "".join(harmless(name)) == kept


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("./\\:\0~ a𐐀") | st.characters(), max_size=400))
def test_a_file_lands_in_its_folder_and_replaces_none(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("files")
    names = store(folder, [(name, io.BytesIO(b"first")), (name, io.BytesIO(b"second"))], [])
    assert sorted(path.name for path in folder.iterdir()) == sorted(names)
    assert [(folder / name).read_bytes() for name in names] == [b"first", b"second"]
    assert all(map(is_harmless, names))  # or the record that names them could not be opened


def test_the_samples_in_the_package_are_those_in_the_project():
    for name in (name for names in routes.SAMPLES.values() for name in names):
        assert (routes.HERE / "samples" / name).read_bytes() == (SAMPLES / name).read_bytes()


def test_only_home_networks_are_offered_to_a_phone(monkeypatch):
    interfaces = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "eth0": "10.0.0.5",
        "eth1": "203.0.113.9",
        "unplugged": "192.168.0.2",
        "wlan0": "192.168.1.7",
    }
    entries = {
        n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in interfaces.items()
    }
    states = {name: SimpleNamespace(isup=name != "unplugged") for name in interfaces}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(network, "FAR_AWAY", ("127.0.0.1", 9))
    assert network._default_route_address() == "127.0.0.1"
    assert network.home_addresses() == ["192.168.1.7", "10.0.0.5"]
    monkeypatch.setattr(network, "_default_route_address", lambda: "10.0.0.5")
    assert network.home_addresses() == ["10.0.0.5", "192.168.1.7"]


def test_the_qr_code_brings_its_own_colours_to_a_terminal(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    serve._invite(["http://127.0.0.1/"])
    code = [line for line in capsys.readouterr().out.splitlines() if "█" in line]
    assert len(code) > 10 and all(line.startswith(serve.WHITE_ON_BLACK) for line in code)


def test_serve_says_why_it_cannot_start(polypuzzle_command, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = polypuzzle_command(
            f"serve --folder kept --no-browser --port {taken.getsockname()[1]}"
        )
    assert run.status == 2 and "already in use. Choose another --port" in run.err
    monkeypatch.setattr(network, "home_addresses", list)
    run = polypuzzle_command("serve --folder kept --no-browser --phone")
    assert run.status == 2 and "no home network" in run.err
    run = polypuzzle_command("serve --folder samples/tangram.json --no-browser")
    assert run.status == 2 and "puzzles cannot be kept there" in run.err
    with Shelf(Path("kept"), Workers()):
        run = polypuzzle_command("serve --folder kept --no-browser")
    assert run.status == 2 and "another `polypuzzle serve` has this folder" in run.err


def test_a_port_that_is_taken_once_is_still_the_usual_one(tmp_path):
    warnings = []

    def port():
        def ready(addresses, _):
            raise StopIteration(urlsplit(addresses[0]).port)

        with pytest.raises(StopIteration) as listening:
            server.serve(tmp_path, None, [], ready, warnings.append)
        return listening.value.value

    usual = port()
    with socket.create_server(("127.0.0.1", usual)):
        assert port() != usual
    assert port() == usual and len(warnings) == 1


def test_a_worker_is_replaced_when_it_dies_or_its_job_is_cancelled():
    async def trial(worker):
        first = await worker.run(chores.process_id)
        assert first != os.getpid()
        with pytest.raises(InputError, match="broke off"):
            await worker.run(chores.die)
        starting, activity = asyncio.create_task(worker.run(chores.process_id)), Activity()
        before = set(psutil.Process().children())
        await asyncio.sleep(0)
        [child] = set(psutil.Process().children()) - before
        child.send_signal(signal.SIGINT)  # Ctrl-C, before it has run a line
        second = await starting
        stuck = asyncio.create_task(worker.run(chores.hang, activity=activity))
        while activity.stage != "hanging":
            await asyncio.sleep(0.01)
        stuck.cancel()
        assert await worker.run(chores.process_id) not in (first, second)
        assert not psutil.pid_exists(second)
        worker.end()

    asyncio.run(trial(Worker()))
