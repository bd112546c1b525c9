"""Heavy libraries are imported where a picture first needs them, and pages are read on threads.

Two threads that enter scipy's circle of imports at different points can each be handed a module
that is half made. So they take turns.
"""

from threading import Lock

ONE_AT_A_TIME = Lock()
