"""Rules that JSON fields and table columns share."""

import re
from collections.abc import Iterable
from itertools import islice

# The field or column that is converted when none is selected.
DEFAULT_FIELD = "text"
# The reason, for `Document.skipped`, that `is_file_name` gives.
FILE_NAMES = "file names"

_MAX_FILE_NAME_LENGTH = 255
_FILE_EXTENSION = re.compile(
    r"\S\.(?:jpe?g|jp2|png|tiff?|gif|webp|bmp|svg|pdf|djvu|txt|md|rtf|docx?|odt|xlsx?"
    r"|[ct]sv|xml|html?|jsonl?|zip|mp[34]|wav)$",
    re.IGNORECASE,
)
_MAX_LISTED_NAMES = 20
_MAX_NAME_LENGTH = 30


def is_file_name(value: str) -> bool:
    """Return whether `value` names a file, which a changed letter would make impossible to find.

    Args:
        value: The text of a cell or a JSON string.

    Returns:
        True for one short line that ends in a file extension.
    """
    return len(value) <= _MAX_FILE_NAME_LENGTH and "\n" not in value and bool(_FILE_EXTENSION.search(value.strip()))


def format_names(names: Iterable[str]) -> str:
    """Return the first few of `names`, quoted and shortened for an error message.

    Args:
        names: Column names or keys.

    Returns:
        At most `_MAX_LISTED_NAMES` names, separated by commas.
    """
    return ", ".join(repr(name[:_MAX_NAME_LENGTH]) for name in islice(names, _MAX_LISTED_NAMES))
