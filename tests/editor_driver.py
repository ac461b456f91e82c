"""Drives the editor in a browser, and runs the server, for the tests of the offline page and of the app."""

import hashlib
import json
import shutil
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from warraq.server import create_app, create_server, open_socket

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
requires_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
MAX_REQUEST_BYTES = 1_000_000


@contextmanager
def launch_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@contextmanager
def open_context(browser, allowed_prefix, **options):
    """Yield a browser context in which no script may fail, and no request may leave `allowed_prefix`."""
    context = browser.new_context(**options)
    problems = []
    context.on("request", lambda request: request.url.startswith(allowed_prefix) or problems.append(request.url))
    context.on("weberror", lambda error: problems.append(error.error))
    yield context
    context.close()
    assert not problems


@contextmanager
def run_server(**options):
    """Yield the URL of a server on a free loopback port."""
    server = create_server(create_app(max_request_bytes=MAX_REQUEST_BYTES, **options))
    with open_socket("127.0.0.1", 0) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


class EditorDriver:
    def __init__(self, page, download_directory):
        self.page = page
        self.download_directory = download_directory
        self.message = page.locator("#message")

    def get_word(self, index):
        return self.page.locator(f'.output [data-index="{index}"]').first

    def press_keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type_draft(self, index, reading):
        self.get_word(index).click()
        self.page.fill("#typed", reading)

    def correct_word(self, index, reading, everywhere=False):
        self.type_draft(index, reading)
        if everywhere:
            self.page.check("#everywhere")
        self.page.click("#apply-typed")

    def download_file(self, button_selector):
        with self.page.expect_download() as event:
            self.page.click(button_selector)
        path = self.download_directory / event.value.suggested_filename
        event.value.save_as(path)
        return path

    def export_file(self, kind):
        self.page.click("#export")
        return self.download_file(f"#export-{kind}")

    def export_text(self):
        return self.export_file("text").read_bytes().decode()

    def import_corrections(self, content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.page.evaluate("document.getElementById('message').textContent = ''")
        self.page.set_input_files("#corrections-file", {"name": "a.json", "mimeType": "text/plain", "buffer": data})
        self.page.wait_for_selector("#message:not(:empty)")


def create_decision(words, index, reading, everywhere=False, time=1, key=""):
    """Return a record of format 2 for `words[index]`."""
    return {
        "source": words[index],
        "index": index,
        "word_count": len(words),
        "before": words[max(index - 5, 0) : index][::-1],
        "after": words[index + 1 : index + 6],
        "key": key,
        "reading": reading,
        "everywhere": everywhere,
        "time": time,
    }


def create_corrections(*decisions, task="transliteration"):
    return {"format": "warraq-corrections", "version": 2, "task": task, "decisions": list(decisions)}


def create_format_1_corrections(text, *decisions):
    """`decisions` are triples of offset, reading and everywhere."""
    records = [dict(zip(("start", "reading", "everywhere"), decision, strict=True)) for decision in decisions]
    book = hashlib.sha256(f"transliteration {text}".encode()).hexdigest()[:32]
    return {"format": "warraq-corrections", "version": 1, "book": book, "decisions": records}


def load_format_1_tei_review():
    """Returns a TEI file whose text format 1 extracts differently, and corrections of which the last is unmatched."""
    directory = Path(__file__).parent / "data" / "format_1_reviews"
    page = json.loads((directory / "pages.json").read_text(encoding="utf-8"))["variants.xml"]
    starts = {word: start for start, word in page["words"]}
    readings = {"עלי": "عالي", "אלי": "آلي", "וואהבת": None}
    decisions = [(starts[word], reading, False) for word, reading in readings.items()]
    return directory / "variants.xml", create_format_1_corrections("", *decisions) | {"book": page["id"]}
