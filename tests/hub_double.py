"""Enough of the Hub's HTTP interface, on loopback, for the real client to upload and download."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import RepoCard

WRITE_TOKEN = "hf_write"
READ_TOKEN = "hf_read"
MAX_REGULAR_FILE_SIZE = 50_000
READ_PATH = re.compile(
    r"(?:/api)?(?:/models|/datasets)?/([^/]+/[^/]+)(?:/(revision|tree|resolve|auth-check)(?:/([^/]+))?/?(.*))?"
)


def format_commit_sha(index):
    return f"{index + 1:040x}"


@dataclass
class Repository:
    private: bool
    commits: list = field(default_factory=lambda: [{}])  # each maps paths to contents

    def get_commit(self, revision):
        index = len(self.commits) - 1 if revision in (None, "main") else int(revision, 16) - 1
        return format_commit_sha(index), self.commits[index]


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.blobs = {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send_reply(self, content, status=200, **headers):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(content)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def read_body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def get_token(self):
        return (self.headers["Authorization"] or "").removeprefix("Bearer ")

    def send_write_refusal(self):
        return self.send_reply({"error": "No write access"}, 403 if self.get_token() == READ_TOKEN else 401)

    def do_PUT(self):
        self.server.blobs[self.path.rpartition("/")[2]] = self.read_body()
        self.send_reply({})

    def do_POST(self):
        path = urlsplit(self.path).path
        body = self.read_body()
        if path == "/api/validate-yaml":
            return self.send_reply({})
        if "/paths-info/" in path:
            return self.send_reply([]) if self.get_token() in (WRITE_TOKEN, READ_TOKEN) else self.send_write_refusal()
        if self.get_token() != WRITE_TOKEN:
            return self.send_write_refusal()
        if path == "/api/repos/create":
            return self.create_repository(json.loads(body))
        if path.endswith("/objects/batch"):
            objects = [
                blob | {"actions": {"upload": {"href": f"{self.server.url}/lfs/{blob['oid']}"}}}
                for blob in json.loads(body)["objects"]
            ]
            return self.send_reply({"objects": objects})
        name, action = re.match(r"/api/\w+/([^/]+/[^/]+)/([\w-]+)", path).groups()
        if action == "preupload":
            files = [
                file
                | {"uploadMode": "lfs" if file["size"] > MAX_REGULAR_FILE_SIZE else "regular", "shouldIgnore": False}
                for file in json.loads(body)["files"]
            ]
            return self.send_reply({"files": files})
        return self.create_commit(name, map(json.loads, body.splitlines()[1:]))

    def create_repository(self, request):
        name = f"{request['organization']}/{request['name']}"
        is_private = bool(request.get("private")) or request.get("visibility") == "private"
        self.server.repositories.setdefault(name, Repository(is_private))
        prefix = "datasets/" if request.get("type") == "dataset" else ""
        return self.send_reply({"url": f"{self.server.url}/{prefix}{name}"})

    def create_commit(self, name, operations):
        commits = self.server.repositories[name].commits
        files = dict(commits[-1])
        for operation in operations:
            file = operation["value"]
            if operation["key"] == "deletedFile":
                del files[file["path"]]
            elif operation["key"] == "lfsFile":
                files[file["path"]] = self.server.blobs[file["oid"]]
            else:
                files[file["path"]] = base64.b64decode(file["content"])
        commits.append(files)
        sha = format_commit_sha(len(commits) - 1)
        return self.send_reply({"commitOid": sha, "commitUrl": f"{self.server.url}/{name}/commit/{sha}"})

    def do_GET(self):
        match = READ_PATH.fullmatch(unquote(urlsplit(self.path).path))
        repository = match and self.server.repositories.get(match.group(1))
        is_authenticated = self.get_token() in (WRITE_TOKEN, READ_TOKEN)
        # Like the Hub, this does not reveal whether a private repository exists.
        if not repository or (repository.private and not is_authenticated):
            return self.send_reply({}, 404 if is_authenticated else 401, X_Error_Code="RepoNotFound")
        name, action, revision, path = match.groups()
        if action == "auth-check":
            is_refused = revision == "write" and self.get_token() != WRITE_TOKEN
            return self.send_write_refusal() if is_refused else self.send_reply({})
        sha, files = repository.get_commit(revision)
        if action == "tree":
            return self.send_tree(files, path)
        if action == "resolve":
            return self.send_file(sha, files.get(path))
        metadata = RepoCard(files.get("README.md", b"---\n{}\n---\n").decode()).data.to_dict()
        info = {key: metadata[key] for key in ("pipeline_tag", "library_name") if key in metadata}
        siblings = [{"rfilename": file} for file in files]
        return self.send_reply(info | {"id": name, "sha": sha, "private": repository.private, "siblings": siblings})

    do_HEAD = do_GET

    def send_file(self, sha, content):
        if content is None:
            return self.send_reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        headers = {"X_Repo_Commit": sha, "ETag": hashlib.sha256(content).hexdigest()}
        if byte_range := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"] or ""):
            first, last = map(int, byte_range.groups())
            return self.send_reply(content[first : last + 1], 206, **headers)
        return self.send_reply(content, **headers)

    def send_tree(self, files, directory):
        entries = {}
        for path, content in files.items():
            entries[path] = {"type": "file", "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
            if "/" in path:
                entries[path.rpartition("/")[0]] = {"type": "directory", "oid": "0" * 40}
        lists_all = "recursive=true" in self.path.lower() and not directory
        paths = [path for path in entries if lists_all or path.rpartition("/")[0] == directory]
        if directory and not paths:
            return self.send_reply({}, 404, X_Error_Code="EntryNotFound")
        return self.send_reply([entries[path] | {"path": path} for path in paths])
