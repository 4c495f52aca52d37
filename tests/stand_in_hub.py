"""As much of the Hub as the real client needs, on the loopback interface."""

import json
import re
from base64 import b64decode
from collections import defaultdict
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "a" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.is_private, self.commits = defaultdict(dict), {}, 0


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(body), "X_Repo_Commit": COMMIT}).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def do_POST(self):
        hub, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if refusal := {"Bearer expired": 401, "Bearer read-only": 403}.get(self.headers["Authorization"]):
            return self.answer({"error": "refused"}, refusal)
        if self.path == "/api/repos/create":
            asked = json.loads(body)
            repo = f"{asked.get('organization') or 'me'}/{asked['name']}"
            hub.is_private.setdefault(repo, asked.get("private") or asked.get("visibility") == "private")
            return self.answer({"url": f"{hub.url}/{repo}"})
        if "/preupload/" in self.path:
            regular = {"uploadMode": "regular", "shouldIgnore": False}
            return self.answer({"files": [file | regular for file in json.loads(body)["files"]]})
        if match := re.match(r"/api/models/(.+)/commit/", self.path):
            files = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
            hub.files[match[1]] |= {file["path"]: b64decode(file["content"]) for file in files}
            hub.commits += 1
            return self.answer({"commitUrl": f"{hub.url}/{match[1]}/commit/{COMMIT}", "commitOid": COMMIT})
        return self.answer({})

    def do_GET(self):
        match = re.match(
            r"/(?:api/)?(?:models/|datasets/)?([^/]+/[^/]+)(?:/(\w+)/[^/]+/?(.*))?", urlsplit(self.path).path
        )
        repo, action, name = match.groups() if match else (None, None, None)
        files, name = self.server.files.get(repo), unquote(name or "")
        if files is None or (name and name not in files):
            return self.answer({"error": "missing"}, 404, X_Error_Code="EntryNotFound" if files else "RepoNotFound")
        if action == "resolve":
            return self.answer(files[name], ETag=f'"{sha1(files[name]).hexdigest()}"')
        if action == "tree":
            listed = [{"path": one, "size": len(data), "oid": sha1(data).hexdigest()} for one, data in files.items()]
            return self.answer([one | {"type": "file"} for one in listed])
        return self.answer({"id": repo, "sha": COMMIT, "siblings": [{"rfilename": one} for one in files]})

    do_HEAD = do_GET
