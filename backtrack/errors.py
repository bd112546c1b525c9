"""The errors that a user can mend. Each message is one line: where, what, and what to do."""


class InputError(ValueError):
    """Input that cannot be used."""


class ClusterError(ConnectionError):
    """A Dask scheduler that cannot be reached, has no workers, or was lost."""
