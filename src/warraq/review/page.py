"""Assemble the editor into one self-contained HTML page."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..modeling.decoding_glossary_files import GLOSSARY_VERSION
from ..modeling.text_hebrew import APOSTROPHES, DOUBLE_QUOTES
from ..modeling.text_letters import FINAL_FORMS, PLAIN_LETTERS, TO_HEBREW
from ..modeling.text_windows import BRACKETS, INVISIBLE

ASSETS_DIRECTORY = Path(__file__).with_name("assets")

_IMPORT_STATEMENT = re.compile(r'^import [^;]+ from "([^"]+)";\n', re.MULTILINE)
# What the scripts need to know of the two alphabets. The first three are the bodies of character classes.
_TABLES = {
    "brackets": BRACKETS,
    "invisible": INVISIBLE,
    "quotes": APOSTROPHES + DOUBLE_QUOTES,
    "hebrewToArabic": PLAIN_LETTERS,
    "arabicToHebrew": TO_HEBREW,
    "nonFinalForms": {final_form: letter for letter, final_form in FINAL_FORMS.items()},
    "glossaryVersion": GLOSSARY_VERSION,
}


def bundle_modules(entry_path: Path) -> str:
    """Concatenate an ES module and its imports, since a single file cannot import others.

    Args:
        entry_path: The entry point. All modules share one scope, so their top-level names must be distinct.

    Returns:
        One module, in which each dependency precedes its importers.
    """
    sources: dict[Path, str] = {}

    def add_module(path: Path) -> None:
        if path in sources:
            return
        source = path.read_text(encoding="utf-8")
        for specifier in _IMPORT_STATEMENT.findall(source):
            add_module((path.parent / specifier).resolve())
        sources[path] = _IMPORT_STATEMENT.sub("", source)

    add_module(entry_path.resolve())
    return "\n".join(sources.values())


def render_page(
    data: Mapping[str, object],
    template_path: Path = ASSETS_DIRECTORY / "page.html",
    entry_path: Path = ASSETS_DIRECTORY / "offline.js",
    extra_style_paths: Sequence[Path] = (),
    connect_source: str = "'none'",
) -> bytes:
    """Render the editor. The defaults give the offline page.

    Args:
        data: The JSON that the entry point reads. For the offline page, the result of `ReviewDataBuilder`.
        template_path: `page.html`, or a Jinja template that extends it.
        entry_path: The JavaScript entry point.
        extra_style_paths: Style sheets to add to `page.css`.
        connect_source: The `connect-src` of the page's content security policy, which blocks all other requests.

    Returns:
        The page in UTF-8.
    """
    loader = FileSystemLoader([template_path.parent, ASSETS_DIRECTORY])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script = bundle_modules(entry_path)
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    style_paths = [ASSETS_DIRECTORY / "page.css", *extra_style_paths]
    page = environment.get_template(template_path.name).render(
        content_security_policy=(
            "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline';"
            f" script-src 'sha256-{script_hash}'; connect-src {connect_source}"
        ),
        style="\n".join(path.read_text(encoding="utf-8") for path in style_paths),
        script=script,
        tables=_TABLES,
        data=data,
    )
    return page.encode(errors="backslashreplace")
