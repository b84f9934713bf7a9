"""A daemon with its console, and the ways in that a browser has."""

import json
from contextlib import contextmanager
from http.client import HTTPConnection

import psutil
from websockets.sync.client import connect

from tests.daemon.harness import ANY_PORT, PATIENCE, wait_for_log
from tests.support import running

#: Training runs at a low priority, so a loaded machine gives it little.
TRAINING_PATIENCE = 10 * PATIENCE


class Refused(Exception):
    pass


class Console:
    def __init__(self, process):
        self.process = process
        self.url = wait_for_log(process, "Console: ").split()[-1]
        self.host = self.url.split("/")[2]

    def request(self, method, path, body=None, **headers):
        connection = HTTPConnection(self.host, timeout=PATIENCE)
        try:
            connection.request(method, path, body, {key.replace("_", "-"): v for key, v in headers.items()})
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def call(self, route, /, **parameters):
        status, _, body = self.request("POST", f"/api/{route}", json.dumps(parameters))
        if status == 400:
            raise Refused(json.loads(body)["error"])
        assert status == 200
        return json.loads(body)

    @contextmanager
    def watching(self, **options):
        with connect(f"ws://{self.host}/live", open_timeout=PATIENCE, proxy=None, **options) as socket:
            yield Watcher(socket)


def child_of(served):
    """The console's own process."""
    return max(psutil.Process(served.process.pid).children(), key=lambda child: child.memory_info().rss)


class Watcher:
    """Keeps the state of the live feed, as the page does."""

    def __init__(self, socket):
        self.socket, self.state = socket, {"events": []}

    def until(self, check):
        while True:
            self.socket.send("next")
            update = json.loads(self.socket.recv(PATIENCE))
            self.state |= update | {"events": self.state["events"] + update["events"]}
            if check(self.state):
                return self.state


@contextmanager
def console(folder, *arguments):
    """`kinact run --web` in a folder. It must stop cleanly, and without a traceback from any process."""
    with running("run", *arguments, "--web", "--web-port", 0, "--bind", ANY_PORT, cwd=folder) as process:
        yield Console(process)
        process.terminate()
        log = process.stderr.read()
        assert "Traceback" not in log, log
