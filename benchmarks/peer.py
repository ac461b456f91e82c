"""Vocalise standard input with another tool, line by line. It runs in an environment that has peers.txt."""

import os
import sys
import textwrap
from collections.abc import Callable

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
PEERS = ("text2tashkeel-int8", "text2tashkeel", "arabic-diacritizer", "mishkal")
_MAX_LINE_LENGTH = 256  # longer lines exhaust the memory of arabic-diacritizer


def load_peer(name: str) -> Callable[[str], str]:
    """Return a function that vocalises one line with the tool `name`, which is one of `PEERS`.

    Args:
        name: The name of the tool.

    Returns:
        A function from a line to its vocalised text.
    """
    if name == "arabic-diacritizer":
        import diacritize

        model = diacritize.Diacritizer.from_pretrained()
        return lambda line: " ".join(map(model.diacritize, textwrap.wrap(line, _MAX_LINE_LENGTH)))

    if name == "mishkal":
        from mishkal.tashkeel import TashkeelClass

        return TashkeelClass().tashkeel

    import text2tashkeel

    model = text2tashkeel.Diacritizer("rawi-v3-int8") if name.endswith("int8") else text2tashkeel.Diacritizer()
    return model.diacritize


if __name__ == "__main__":
    vocalise = load_peer(sys.argv[1])
    for line in sys.stdin:
        print(vocalise(line.rstrip("\n")) if line.strip() else "")
