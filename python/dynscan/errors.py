"""What dynscan raises and warns of."""


class ConfigError(ValueError):
    """Bad input, with the message that the command prints for it."""


class ScanWarning(UserWarning):
    """A reason to doubt a scan's results, or something amiss with the machine.

    `name` tells the kinds of warning apart, and stays the same in later releases.
    """

    def __init__(self, text: str, name: str = "") -> None:
        super().__init__(text)
        self.name = name
