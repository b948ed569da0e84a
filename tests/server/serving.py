"""Real servers on free ports of loopback, and a client for them."""

import http.client
import json
import re
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass

from spacy_biaffine.io.inputs import Reader
from spacy_biaffine.server.app import create_app
from spacy_biaffine.server.correcting.corrector import Corrector
from spacy_biaffine.server.correcting.passages import rank_sentences
from spacy_biaffine.server.correcting.saved import SavedSentences
from spacy_biaffine.server.guard import Access
from spacy_biaffine.server.listening import listen, make_server

PATIENCE = 60
ACCESS = Access(max_body=1_000_000)


@dataclass
class Client:
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def send(self, path, body=None, method=None, **headers):
        """The response, with its `content` read."""
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as link:
            link.request(method or ("GET" if body is None else "POST"), path, body, headers)
            response = link.getresponse()
            response.content = response.read().decode()
        return response

    def __call__(self, path, body=None, status=200, **headers):
        response = self.send(path, body, **headers)
        assert response.status == status, response.content
        return json.loads(response.content)


def corrector_for(nlp, source, output, keep=False):
    ranked = rank_sentences(nlp, Reader().read(source), keep_tags=keep, keep_arcs=keep)
    return Corrector(nlp, ranked, SavedSentences(output, [source]))


@contextmanager
def in_thread(nlp, corrector=None, access=ACCESS, port=0):
    server = make_server(create_app(nlp, "tiny", access, corrector))
    with listen("127.0.0.1", port) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        client = Client(listener.getsockname()[1])
        thread.start()
        try:
            client("/health")
            yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def in_process(*options):
    """The command itself, as it runs where torch is not installed."""
    code = "import sys; sys.modules.update(dict.fromkeys(['torch', 'transformers']))\n"
    code += "import catalogue; found = catalogue.Registry._get_entry_points\n"
    code += "catalogue.Registry._get_entry_points = lambda self: "
    code += "[e for e in found(self) if 'spacy_transformers' not in e.value]\n"
    # A job in a shell's background starts with Ctrl-C ignored.
    code += "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    code += "from spacy_biaffine.cli.main import main; main()"
    command = [sys.executable, "-c", code, "serve", "--port", "0", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        try:
            said = ""
            while not (match := re.search(r"http://127.0.0.1:(\d+)", said)):
                said += (line := process.stdout.readline())
                assert line, said
            client = Client(int(match[1]))
            client.process, client.said = process, said
            yield client
        finally:
            process.kill()
