"""Keys in a scratch folder, and `modlane serve` on a free port of the loopback address."""

import http.client
import json
import signal
import socket
import subprocess
import time
from base64 import b64encode
from pathlib import Path

from command import MODLANE, FolderTest, run

PATH = "/v1/keys/default/decrypt"


def b64(data):
    return b64encode(data).decode()


class KeyTest(FolderTest):
    def setUp(self):
        super().setUp()
        self.folder = Path.cwd()

    def write(self, name, contents):
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents
        )
        (self.folder / name).chmod(0o644)
        return self.folder / name

    def keygen(self, curve, name="key"):
        """The private key's file. The public key is beside it, with .pub added."""
        self.write(f"{name}.pub", run(f"keygen --curve {curve} --out {self.folder / name}").stdout)
        return self.folder / name

    def encrypt(self, key, lines, options="--format hpke"):
        done = run(f"encrypt --to {key}.pub {options}", "\n".join(lines))
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.decode().splitlines()


class Service:
    def __init__(self, test, options, **how):
        self.log_file = test.folder / "log"
        with self.log_file.open("w") as log:
            command = [MODLANE, "serve", "--port", "0", *options.split()]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd=test.folder, **how)
        self.cleanup = test.addCleanup
        self.cleanup(self.process.wait)
        self.cleanup(self.process.kill)
        self.wait_for(lambda: "listening on" in self.log())
        self.port = int(self.log().rsplit(":", 1)[1])
        self.token = (test.folder / "modlane.token").read_text().strip()

    def log(self):
        return self.log_file.read_text()

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert self.process.poll() is None and time.monotonic() < deadline, self.log()
            time.sleep(0.01)

    def reload(self):
        """Gives the log's verdict."""
        before = self.log().count(": reload")
        self.process.send_signal(signal.SIGHUP)
        self.wait_for(lambda: self.log().count(": reload") > before)
        return self.log().splitlines()[-1]

    def connect(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        self.cleanup(connection.close)
        return connection

    def send(self, text=""):
        """A new connection, on which this has been sent."""
        raw = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        self.cleanup(raw.close)
        raw.sendall(text.encode())
        return raw

    def head(self, length):
        return (
            f"POST {PATH} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.token}\r\n"
            f"Content-Length: {length}\r\n\r\n"
        )

    def ask(self, body, path=PATH, connection=None, method="POST", headers=None):
        """The status and the answer. A list stands for a request with these items."""
        own = connection or self.connect()
        usual = {"Authorization": f"Bearer {self.token}"}
        body = json.dumps({"items": body}) if isinstance(body, list) else body
        own.request(method, path, body, usual if headers is None else headers)
        response = own.getresponse()
        text = response.read().decode()
        if not connection:
            own.close()
        is_json = response.getheader("Content-Type") == "application/json"
        return response.status, json.loads(text) if is_json else text

    def metrics(self):
        text = self.ask(None, "/metrics", method="GET", headers={})[1]
        samples = (line.split() for line in text.splitlines() if not line.startswith("#"))
        return {name[len("modlane_") :]: float(value) for name, value in samples}
