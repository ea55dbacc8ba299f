import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def tag(cli, write):
    """Tag a text. The result's `words` maps each token to its other columns."""

    def tag(text, *options, columns="upos,source", status=0):
        result = cli("tag", write("input.txt", text), "-c", f"token,{columns}", *options)
        assert result.exit_code == status, result.stderr
        rows = [line.split("\t") for line in result.stdout.splitlines() if line]
        result.tokens = [row[0] for row in rows]
        result.words = {row[0]: " ".join(row[1:]) for row in rows}
        return result

    return tag


class Mock(ThreadingHTTPServer):
    """A wiki and a search engine. `script` holds replies to give first; its last may `repeat`."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.categories, self.snippets = {}, []
        self.requests, self.script, self.repeat = [], [], False
        self.closing = threading.Event()

    def options(self, source="wiktionary"):
        return "--web", source, "--web-url", self.url, "--web-rate", 1000

    def sent(self, name):
        return [request.query[name] for request in self.requests]

    def answer(self, query):
        if "titles" in query:
            return {"query": {"pages": list(map(self.page, query["titles"].split("|")))}}
        if "srsearch" in query:
            return {"query": {"search": [{"snippet": snippet} for snippet in self.snippets]}}
        return {"results": [{"content": re.sub("<.*?>", "", text)} for text in self.snippets]}

    def page(self, title):
        if title not in self.categories:
            return {"title": title, "missing": True}
        names = self.categories[title]
        return {"title": title, "categories": [{"title": f"Category:{name}"} for name in names]}

    def handle_error(self, request, client_address):
        """Clients that give up break the connection."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        self.query = dict(parse_qsl(urlsplit(self.path).query))
        server.requests.append(self)
        if not server.script:
            return self.reply(server.answer(self.query))
        step = server.script[0]
        if len(server.script) > 1 or not server.repeat:
            del server.script[0]
        return step(self)

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with Mock() as mock:
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.closing.set()
        mock.shutdown()
