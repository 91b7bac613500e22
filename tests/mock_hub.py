"""A Hugging Face hub on the loopback address, which can misbehave."""

import hashlib
import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from huggingface_hub import constants

_PIECE = 65_536


class MockHub(ThreadingHTTPServer):
    def __init__(self, monkeypatch, cache):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.revisions = {}
        self.ranges = True
        self.gated = False
        self.forbidden = False
        self.xet = False
        """Whether weights are offered through Xet, whose storage this server then plays too."""
        self.blocks = {}
        self.last_piece = self.delay = 0
        """Seconds between the pieces of a whole file's weights."""
        self.cut_after = None
        """Bytes of a large range that are sent before the connection is dropped."""
        self.rate_limited = 0
        self.flowing = threading.Event()
        self.flowing.set()
        self.weight_bytes_sent = 0
        self.address = address = f"http://127.0.0.1:{self.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
        monkeypatch.setenv("HF_XET_CACHE", f"{cache}-xet")

    def publish(self, model, folder, ref="main"):
        commit = hashlib.sha1(f"{model}{folder}".encode()).hexdigest()
        self.revisions[model, ref] = self.revisions[model, commit] = commit, Path(folder)
        return commit

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.flowing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _answer(self, status, body=b"", send=None, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command == "GET":
            with suppress(ConnectionError):
                for start in range(0, len(body := body[:send]), _PIECE):
                    self.wfile.write(body[start : start + _PIECE])
                    if len(body) > 1_000_000 and self.server.delay:
                        self.server.last_piece = time.monotonic()
                        time.sleep(self.server.delay)

    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        if path.startswith("/xet/"):
            return self._play_xet(hub, *path.split("/")[2:])
        info = re.fullmatch(r"/api/models/(.+)/revision/(.+)", path)
        file = re.fullmatch(r"/(.+)/resolve/([^/]+)/(.+)", path)
        model, ref = (info or file).groups()[:2] if info or file else ("", "")
        if (model, ref) not in hub.revisions:
            known = any(model == name for name, _ in hub.revisions)
            return self._answer(404, X_Error_Code="RevisionNotFound" if known else "RepoNotFound")
        commit, folder = hub.revisions[model, ref]
        if info:
            files = [{"rfilename": each.name} for each in folder.iterdir()]
            return self._answer(200, json.dumps({"id": model, "sha": commit, "siblings": files}).encode())
        if hub.gated:
            return self._answer(401, X_Error_Code="GatedRepo")
        if hub.forbidden:
            return self._answer(403)
        return self._send_file(hub, folder / file[3], commit)

    do_HEAD = do_GET

    def _play_xet(self, hub, step, *rest):
        """A file is one block of uncompressed chunks, each behind a header of 8 bytes."""
        if step == "token":
            expiry = int(time.time()) + 3600
            token = {"casUrl": f"{hub.address}/xet", "accessToken": "none", "exp": expiry}
            headers = {"X_Xet_Cas_Url": token["casUrl"], "X_Xet_Access_Token": "none", "X_Xet_Token_Expiration": expiry}
            return self._answer(200, json.dumps(token).encode(), **headers)
        if step not in ("v1", "block") or (name := rest[-1]) not in hub.blocks:
            return self._answer(404)
        data = hub.blocks[name]
        chunks = [data[start : start + _PIECE] for start in range(0, len(data), _PIECE)]
        block = b"".join(2 * (b"\0" + len(chunk).to_bytes(3, "little")) + chunk for chunk in chunks)
        if step == "block":
            return self._answer(206, block)
        if not self.headers.get("Range", "bytes=0-").startswith("bytes=0-"):
            return self._answer(416)
        span = {"start": 0, "end": len(chunks)}
        where = {
            "range": span,
            "url": f"{hub.address}/xet/block/{name}",
            "url_range": {"start": 0, "end": len(block) - 1},
        }
        terms = [{"hash": name, "unpacked_length": len(data), "range": span}]
        plan = {"offset_into_first_range": 0, "terms": terms, "fetch_info": {name: [where]}}
        return self._answer(200, json.dumps(plan).encode())

    def _send_file(self, hub, path, commit):
        data = path.read_bytes()
        headers = {"X_Repo_Commit": commit, "ETag": f'"{hashlib.sha1(data).hexdigest()}"'}
        if hub.xet and path.suffix == ".safetensors":
            hub.blocks[name := hashlib.sha256(data).hexdigest()] = data
            headers |= {"X_Xet_Hash": name, "X_Xet_Refresh_Route": f"{hub.address}/xet/token/all"}
        status, send = 200, None
        if hub.ranges and (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            start, whole = int(wanted[1]), len(data)
            status, data = 206, data[start : int(wanted[2] or whole) + 1]
            headers["Content_Range"] = f"bytes {start}-{start + len(data) - 1}/{whole}"
            if start > 8:
                hub.flowing.wait(20)
                send = hub.cut_after
                if hub.rate_limited:
                    hub.rate_limited -= 1
                    return self._answer(429, Retry_After=0)
        if self.command == "GET" and path.suffix == ".safetensors":
            hub.weight_bytes_sent += len(data[:send])
        return self._answer(status, data, send, **headers)
