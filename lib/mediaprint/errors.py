"""The errors that mediaprint raises on purpose."""


class MediaprintError(Exception):
    """A problem that the user can fix. The command prints the message without a traceback."""


class UnreadableMedia(MediaprintError):
    """A verdict on one file. It becomes the file's `status` and `error`, and never stops a run."""

    def __init__(self, status: str, cause: str) -> None:
        super().__init__(status, cause)
        self.status = status
        self.cause = cause

    def __str__(self) -> str:
        return self.cause


class StoreError(MediaprintError):
    """The store did not deliver a file. That says nothing about the file, so the next run tries again."""


class SetupError(MediaprintError):
    """A fault of mediaprint or of its installation. It says nothing about the file at hand, and stops the run."""
