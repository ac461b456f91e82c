import re

import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Examples that need the corpora or the Hub are fenced as "py", and are not run.
EXAMPLES = [
    pytest.param(code, id=path.name)
    for path in PAGES
    for code in re.findall(r"```python\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_example_returns_documented_results(code):
    namespace = {}
    exec(code, namespace)
    for expression, expected in re.findall(r"^(.+?)  # ('.+')$", code, re.MULTILINE):
        assert eval(expression, namespace) == eval(expected)
