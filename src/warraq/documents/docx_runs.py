"""Mark the Arabic runs of a Word file, so that Word lays them out from the right and spell-checks them as Arabic."""

from copy import deepcopy

from .docx_styles import FALSE_VALUES, WordStyles, get_value, qualify_name
from .scripts import has_arabic_letter, has_hebrew_letter, is_hebrew_or_aramaic, split_script_runs, starts_right_to_left
from .zip_package import Node

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_TEXT_TAGS = ("{*}t", "{*}delText")
_ARABIC_LANGUAGE = "ar-SA"
_MIRRORED_ALIGNMENTS = {"left": "right", "right": "left", "start": "end", "end": "start"}
# A right-to-left run takes its weight, slant and size from the complex-script twins of these properties.
_SCRIPT_DEPENDENT_PROPERTIES = ("b", "i", "sz")

# Word rejects properties that are out of schema order. These are the ones that may follow each that is added here.
_AFTER_LANGUAGE = ["eastAsianLayout", "specVanish", "oMath", "rPrChange"]
_FOLLOWING_PROPERTIES = {
    "lang": _AFTER_LANGUAGE,
    "rtl": ["cs", "em", "lang", *_AFTER_LANGUAGE],
    "bidi": """adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc
    textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange""".split(),
}


def set_text(node: Node, text: str) -> None:
    """Set the `text` of the text element `node`, and preserve its leading and trailing spaces.

    Args:
        node: An element of a Word part.
        text: The new content.
    """
    node.text = text
    if text != text.strip():
        node.set(_XML_SPACE, "preserve")


def _get_or_add_child(parent: Node, name: str) -> Node:
    """Return the child `name`. A missing property is added in schema order, and a property list comes first."""
    child = parent.find(qualify_name(parent, name))
    if child is None:
        child = parent.makeelement(qualify_name(parent, name))
        index = 0
        if name in _FOLLOWING_PROPERTIES:
            following_tags = {qualify_name(parent, other_name) for other_name in _FOLLOWING_PROPERTIES[name]}
            index = next((index for index, node in enumerate(parent) if node.tag in following_tags), len(parent))
        parent.insert(index, child)
    return child


def _get_run_text(run: Node) -> str:
    return "".join(node.text or "" for node in run.iterchildren(*_TEXT_TAGS))


def _split_run_by_script(run: Node) -> list[Node]:
    """Replace a run that mixes Arabic with another script by runs of one script each, with the same formatting."""
    if len(split_script_runs(_get_run_text(run))) < 2:
        return [run]
    properties = run.find("{*}rPr")
    text_tags = (qualify_name(run, "t"), qualify_name(run, "delText"))
    contents = []
    for node in run:
        if node.tag in text_tags and node.text:
            for text in split_script_runs(node.text):
                contents.append(run.makeelement(node.tag, node.attrib))
                set_text(contents[-1], text)
        elif node is not properties:
            contents.append(node)

    new_runs = []
    for content in contents:
        new_run = run.makeelement(run.tag, run.attrib)
        run.addprevious(new_run)
        if properties is not None:
            new_run.append(deepcopy(properties))
        new_run.append(content)
        new_runs.append(new_run)
    run.getparent().remove(run)
    return new_runs


def _mark_run(run: Node) -> None:
    properties = _get_or_add_child(run, "rPr")
    direction = properties.find("{*}rtl")
    if direction is None or get_value(direction) in FALSE_VALUES:
        for name in _SCRIPT_DEPENDENT_PROPERTIES:
            node = properties.find(qualify_name(run, name))
            if node is not None and properties.find(node.tag + "Cs") is None:
                node.addnext(node.makeelement(node.tag + "Cs", node.attrib))
    _get_or_add_child(properties, "rtl").attrib.clear()

    language = _get_or_add_child(properties, "lang")
    if not language.get(qualify_name(run, "bidi"), "").startswith("ar"):
        language.set(qualify_name(run, "bidi"), _ARABIC_LANGUAGE)
    if is_hebrew_or_aramaic(get_value(language) or ""):
        language.set(qualify_name(run, "val"), _ARABIC_LANGUAGE)


def _unmark_run(run: Node) -> None:
    """Word treats every letter of a right-to-left run as right-to-left, which reverses romanized words."""
    for direction in run.findall("{*}rPr/{*}rtl"):
        direction.set(qualify_name(run, "val"), "0")


def _mark_paragraph(paragraph: Node, styles: WordStyles, is_romanization: bool) -> None:
    text = "".join(node.text or "" for node in paragraph.iter("{*}t"))
    is_right_to_left = not is_romanization
    if starts_right_to_left(text) != is_right_to_left or styles.is_right_to_left(paragraph) == is_right_to_left:
        return
    direction = _get_or_add_child(_get_or_add_child(paragraph, "pPr"), "bidi")
    direction.attrib.clear()
    if not is_right_to_left:
        direction.set(qualify_name(paragraph, "val"), "0")
    # The direction mirrors the alignment, so a side that the writer chose is kept by mirroring it back.
    alignment = paragraph.find("{*}pPr/{*}jc")
    if mirrored_alignment := _MIRRORED_ALIGNMENTS.get(get_value(alignment) or ""):
        alignment.set(qualify_name(alignment, "val"), mirrored_alignment)


def mark_converted_runs(runs: list[Node], styles: WordStyles, is_romanization: bool) -> None:
    """Set the language and direction of converted runs, and the direction of their paragraphs.

    Args:
        runs: Distinct `w:r` elements whose text has changed. One that mixes scripts is split.
        styles: The file's styles.
        is_romanization: Whether the new text is in Latin script instead of Arabic script.
    """
    paragraphs = dict.fromkeys(next(run.iterancestors("{*}p"), None) for run in runs)
    for paragraph in paragraphs:
        if paragraph is not None:
            _mark_paragraph(paragraph, styles, is_romanization)
    for run in runs:
        for part in _split_run_by_script(run):
            if has_arabic_letter(_get_run_text(part)):
                _mark_run(part)
            elif is_romanization and not has_hebrew_letter(_get_run_text(part)):
                _unmark_run(part)
