"""A real Dask scheduler and real worker processes, on loopback, started as the docs say."""

import json
import socket
import subprocess
import sys
import time

import pytest

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
START_SECONDS = 60


class Cluster:
    """`address` is the scheduler's. `workers` are the live processes, of one thread each."""

    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.scheduler = self._dask("scheduler", "--port", "0", "--scheduler-file", "found.json")
        self.address = None

    def _dask(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        with (self.folder / "dask.log").open("a") as log:
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)

    def __enter__(self):
        deadline = time.monotonic() + START_SECONDS
        while not self.address:
            try:
                self.address = json.loads((self.folder / "found.json").read_text())["address"]
            except (FileNotFoundError, json.JSONDecodeError):
                if time.monotonic() > deadline:
                    self.__exit__()
                    raise
                time.sleep(0.05)
        return self

    def __exit__(self, *_):
        for process in [*self.workers, self.scheduler]:
            process.kill()
            process.wait()

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)

    def grow_to(self, size):
        while len(self.workers) < size:
            options = ["--nthreads", "1", "--no-nanny", "--local-directory", "."]
            self.workers.append(self._dask("worker", self.address, *options))
        with self.client() as client:
            client.wait_for_workers(size, timeout=START_SECONDS)

    def kill_worker(self):
        worker = self.workers.pop()
        worker.kill()
        worker.wait()


@pytest.fixture(scope="session")
def _shared_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(_shared_cluster):
    """A scheduler with two workers. A test may kill a worker: it is replaced for the next."""
    _shared_cluster.grow_to(2)
    return _shared_cluster


@pytest.fixture
def empty_cluster(tmp_path):
    """A scheduler of the test's own, without workers."""
    with Cluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def dead_address():
    """A loopback port that is held, so that nothing else takes it, but refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"
