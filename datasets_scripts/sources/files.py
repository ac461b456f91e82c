"""Pinned upstream files, which are downloaded, or read from the directory in WARRAQ_CORPORA."""

import csv
import gzip
import hashlib
import os
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

from aiohttp import ClientError, ClientTimeout
from datasets import DownloadConfig, DownloadManager

_CORPORA_VARIABLE = "WARRAQ_CORPORA"
_FILE_URL = "https://raw.githubusercontent.com/{repo}/{commit}/{path}"
_ARCHIVE_URL = "https://github.com/{repo}/archive/{commit}.tar.gz"
# In seconds. aiohttp's default limits the whole transfer to five minutes; this limits only inactivity.
_DOWNLOAD_TIMEOUT = ClientTimeout(total=None, sock_connect=60, sock_read=120)
_FINGERPRINT_LENGTH = 16


def _read_table(file_name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(file_name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _download_urls(urls: list[str]) -> list[Path]:
    """Download files into the `datasets` cache, with progress bars. A cached file needs no network."""
    config = DownloadConfig(use_etag=False, storage_options={"client_kwargs": {"timeout": _DOWNLOAD_TIMEOUT}})
    return [Path(path) for path in DownloadManager(download_config=config, record_checksums=False).download(urls)]


@dataclass(frozen=True)
class SourceFile:
    """A file of a GitHub repository at one commit, or a set of its files (an *archive*).

    Attributes:
        name: Its path under WARRAQ_CORPORA. An archive is a .tar.gz file there, with one top-level directory.
        repo: The repository, as "owner/name". Several are separated by spaces, and are tried in order.
        commit: The pinned commit.
        path: The file's path in the repository. Empty for an archive, whose members `archive_members.tsv` lists.
        sha256: The checksum of the file, or of an archive's members. Empty if only the commit is pinned.
    """

    name: str
    repo: str
    commit: str
    path: str
    sha256: str

    def get_local_path(self) -> Path | None:
        """Return the path under WARRAQ_CORPORA, or None if that variable is not set.

        Raises:
            FileNotFoundError: The variable is set, and its directory does not have the file.
        """
        directory = os.environ.get(_CORPORA_VARIABLE)
        if not directory:
            return None
        path = Path(directory, self.name)
        if not path.is_file():
            raise FileNotFoundError(f"{_CORPORA_VARIABLE}={directory} does not contain {self.name}")
        return path

    def read_text(self) -> str:
        """Return the file's text, decompressed, after verifying its checksum."""
        path = self.get_local_path() or self._download(_FILE_URL, [self.path])[0]
        content = path.read_bytes()
        self._verify_checksum(content, path)
        if self.name.endswith(".gz"):
            content = gzip.decompress(content)
        return content.decode("utf-8-sig")

    def read_members(self, suffix: str | tuple[str, ...]) -> dict[str, str]:
        """Read the pinned files of an archive, and verify their checksum.

        The checksum covers the files and not the archive, because GitHub's archives are not byte-stable.

        Args:
            suffix: Only files whose path ends with this are read.

        Returns:
            The text of each file, by its path in the repository, in sorted order.
        """
        members = [row["member"] for row in _read_table("archive_members.tsv") if row["archive"] == self.name]
        location = self.get_local_path()
        if location is None and any(member.endswith("/") for member in members):
            # A directory cannot be downloaded alone.
            [location] = self._download(_ARCHIVE_URL, [""])
        if location:
            contents = _extract_members(location, tuple(members), suffix)
        else:
            members = [member for member in members if member.endswith(suffix)]
            paths = self._download(_FILE_URL, members)
            contents = {member: path.read_bytes() for member, path in zip(members, paths, strict=True)}
            location = paths[0].parent
        contents = dict(sorted(contents.items()))
        self._verify_checksum(b"".join(path.encode() + b"\0" + data for path, data in contents.items()), location)
        return {path: data.decode("utf-8-sig") for path, data in contents.items()}

    def _download(self, url_template: str, paths: list[str]) -> list[Path]:
        failures = []
        for repo in self.repo.split():
            try:
                return _download_urls(
                    [url_template.format(repo=repo, commit=self.commit, path=quote(path)) for path in paths]
                )
            except (ClientError, OSError) as error:
                failures.append(f"{repo} ({type(error).__name__}: {error})")
        raise ConnectionError(
            f"could not download {self.name} from {' or '.join(failures)}; "
            f"try again, or set {_CORPORA_VARIABLE} to a directory that contains it"
        )

    def _verify_checksum(self, content: bytes, location: Path) -> None:
        checksum = hashlib.sha256(content).hexdigest()
        if self.sha256 and checksum != self.sha256:
            raise ValueError(
                f"{self.name} at {location} differs from its pinned content in {self.repo}@{self.commit}: "
                f"its SHA-256 is {checksum}, expected {self.sha256}"
            )


def _extract_members(archive_path: Path, prefixes: tuple[str, ...], suffix: str | tuple[str, ...]) -> dict[str, bytes]:
    contents = {}
    with tarfile.open(archive_path, "r:gz") as archive:
        for member in archive:
            _top_directory, _, path = member.name.partition("/")
            if path.startswith(prefixes) and path.endswith(suffix) and (file := archive.extractfile(member)):
                contents[path] = file.read()
    return contents


@cache
def _list_sources() -> list[SourceFile]:
    return [SourceFile(**row) for row in _read_table("files.tsv")]


def find_sources(*prefixes: str) -> list[SourceFile]:
    """Return the sources in `files.tsv` whose name starts with one of `prefixes`."""
    return [source for source in _list_sources() if source.name.startswith(prefixes)]


def get_source(prefix: str) -> SourceFile:
    """Return the only source whose name starts with `prefix`.

    Args:
        prefix: The start of a name in `files.tsv`.

    Returns:
        The pinned file.
    """
    [source] = find_sources(prefix)
    return source


def compute_fingerprint(sources: Iterable[SourceFile]) -> str:
    """Compute a cache key for rows that are built from `sources`, without downloading them.

    Args:
        sources: The source files.

    Returns:
        A hexadecimal digest of their names and contents. A file to be downloaded is represented by its pin.
    """
    fingerprint = hashlib.sha256()
    for source in sources:
        if path := source.get_local_path():
            checksum = hashlib.sha256(path.read_bytes()).hexdigest()
        else:
            checksum = source.sha256 or source.commit
        fingerprint.update(f"{source.name}\t{checksum}\n".encode())
    return fingerprint.hexdigest()[:_FINGERPRINT_LENGTH]
