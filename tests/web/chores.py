"""Jobs for a worker under test."""

import os
import threading


def process_id(_):
    return os.getpid()


def die(_):
    os._exit(1)


def hang(reporter):
    reporter.stage("hanging")
    threading.Event().wait()
