"""The service's answers, limits and signals."""

import hashlib
import http.client
import json
import os
import resource
import shutil
import signal
import socket
import ssl
import struct
import subprocess
import time
from base64 import b64decode, urlsafe_b64encode
from pathlib import Path

from command import run
from service import PATH, KeyTest, Service, b64

SECRET = b64(b"a secret plaintext")
FAILED = {"error": "decryption failed"}
OPENED = {"plaintext": SECRET}
# It counts as beyond loopback, although nothing beyond can reach it.
MAPPED = "::ffff:127.0.0.1"


def is_closed(raw):
    try:
        return raw.recv(1) == b""
    except ConnectionResetError:
        return True


def read_answer(raw):
    response = http.client.HTTPResponse(raw)
    response.begin()
    return response.status, json.loads(response.read())


class Serve(KeyTest):
    def setUp(self):
        super().setUp()
        self.key = self.keygen("x25519")
        self.good = {"ciphertext": self.encrypt(self.key, [SECRET])[0]}
        self.body = json.dumps({"items": [self.good]})

    def start(self, options=""):
        return Service(self, f"--format hpke --key {self.key} {options}")

    def check_works(self, service, **how):
        self.assertEqual(service.ask([self.good], **how), (200, {"results": [OPENED]}))

    def test_items_fail_alone_and_keep_their_refs(self):
        service = self.start()
        bound = self.encrypt(self.key, [f"{SECRET} YWFk"])[0]
        ref = 'é"},\n\0\\'
        cases = [
            ({**self.good, "ref": ref}, {**OPENED, "ref": ref}),
            ({"ciphertext": bound, "aad": "YWFk", "ref": 7}, {**OPENED, "ref": 7}),
            ({"ciphertext": bound, "ref": ""}, {"error": "decryption failed", "ref": ""}),
            ({"ciphertext": ""}, {"error": "decryption failed"}),
            ({"ciphertext": "*", "ref": "r"}, {"error": "ciphertext is not base64", "ref": "r"}),
            ({"ciphertext": 1234}, {"error": "ciphertext is not base64"}),
            ({"ciphertext": [self.good]}, {"error": "ciphertext is not base64"}),
            ({**self.good, "aad": "A"}, {"error": "aad is not base64"}),
            ({**self.good, "ref": {}}, {"error": "ref is a string or a number"}),
            ({**self.good, "id": ""}, {"error": "an item has only ciphertext, aad, info and ref"}),
            ({}, {"error": "ciphertext is missing"}),
            ([bound], {"error": "an item is an object"}),
            ({**self.good, "aad": None, "ref": None}, OPENED),
        ]
        items, results = map(list, zip(*cases, strict=True))
        self.assertEqual(service.ask(items), (200, {"results": results}))
        self.assertEqual(service.ask([]), (200, {"results": []}))
        metrics = service.metrics()
        self.assertEqual(metrics['items_total{key="default",result="ok"}'], 3)
        self.assertEqual(metrics['items_total{key="default",result="error"}'], 10)
        self.assertEqual(metrics['request_seconds_bucket{le="+Inf"}'], 2)
        for secret in [SECRET, "a secret", service.token, self.key.read_text().split("\n")[1]]:
            self.assertNotIn(secret, service.log() + str(metrics))

    def test_refusals_are_those_of_the_openapi_description(self):
        service = self.start()
        described = json.loads((Path(__file__).parents[2] / "docs/ecies-openapi.json").read_text())
        statuses = described["paths"]["/v1/keys/{name}/decrypt"]["post"]["responses"]
        for status, cause, body, how in [
            (400, "ends too soon", "", {}),
            (400, "line 2, column 2", '{"items":\n[x]}', {}),
            (400, "not JSON", self.body + "\0", {}),
            (400, '"items"', "[]", {}),
            (400, '"items"', '{"items": {}}', {}),
            (400, '"items"', '{"items": [], "items": []}', {}),
            (400, "nested", '{"items":' + "[" * 10**6, {}),
            (400, "line ends", "\n" * 4_000_001, {}),
            (401, "token", self.body, {"headers": {}}),
            (401, "token", self.body, {"headers": {"Authorization": "Bearer "}}),
            (401, "token", self.body, {"headers": {"Authorization": f"Bearer {service.token}0"}}),
            (401, "token", self.body, {"headers": {}, "path": "/v1/keys/other/decrypt"}),
            (404, "no such key", self.body, {"path": "/v1/keys/other/decrypt"}),
            (404, "no such path", self.body, {"path": "/v1/keys/decrypt"}),
            (405, "POST", None, {"method": "GET"}),
            (413, "100000 items", [0] * 100001, {}),
            (413, "32 MiB", b" " * (2**25 + 1), {}),
            (413, "32 MiB", iter([b" " * 2**20] * 33), {}),
        ]:
            with self.subTest((status, cause, how)):
                found, answer = service.ask(body, **how)
                self.assertEqual(found, status)
                self.assertIn(cause, answer["error"])
                self.assertIn(str(status), statuses)
        self.assertEqual(read_answer(service.send(service.head(2**40)))[0], 413)
        self.assertEqual(len(service.ask([0] * 99999 + [self.good])[1]["results"]), 100000)
        health = service.ask(None, "/healthz", method="GET", headers={})
        self.assertEqual(health, (200, {"status": "ok"}))

    def test_the_token_is_generated_once_for_its_owner(self):
        token = self.start().token
        self.assertRegex(token, "^[0-9a-f]{64}$")
        self.assertEqual((self.folder / "modlane.token").stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.start().token, token)

    def test_a_token_file_that_others_can_write(self):
        serve = f"serve --format hpke --key {self.key} --port 0"
        for mode in (0o666, 0o620):
            self.write("modlane.token", "a" * 20).chmod(mode)
            self.check_refused(serve, "chmod 600", timeout=60)

    def test_a_token_in_place_of_its_file(self):
        token = self.start().token
        done = run(
            f"serve --format hpke --key {self.key} --port 0 --token-file {token}", timeout=60
        )
        self.assertEqual(done.returncode, 2)
        self.assertFalse((self.folder / token).exists())
        log = done.stderr.decode()
        self.assertIn("looks like a token", log)
        self.assertNotIn(token, log)

    def test_requests_share_a_batch_and_a_full_queue_says_so(self):
        service = self.start(f"--delay-us 10000000 --queue-bytes {4 * len(self.body)}")
        waiting = [service.send(service.head(len(self.body)) + self.body) for _ in range(3)]
        service.wait_for(lambda: service.metrics()["queue_bytes"] == 3 * len(self.body))
        self.assertEqual(service.ask([self.good] * 2)[0], 429)
        self.assertEqual(service.ask([0] * 20)[0], 429)
        # They are still answered after SIGTERM, and without the rest of their delay.
        service.process.terminate()
        for raw in waiting:
            self.assertEqual(read_answer(raw), (200, {"results": [OPENED]}))
        self.assertEqual(service.process.wait(5), 0)

    def test_a_full_batch_does_not_wait(self):
        service = self.start("--delay-us 10000000 --threads 1")
        first = service.send(service.head(len(self.body)) + self.body)
        service.wait_for(lambda: service.metrics()["queue_bytes"] > 0)
        self.assertEqual(service.ask([self.good] * 255)[1], {"results": [OPENED] * 255})
        self.assertEqual(read_answer(first)[0], 200)
        self.assertEqual(service.metrics()["batches_total"], 1)

    def test_idle_and_slow_clients_starve_nobody(self):
        service = self.start("--connections 16")
        kept = service.connect()
        self.check_works(service, connection=kept)
        idle = [service.send("POST / HT" * (i % 2)) for i in range(200)]
        self.check_works(service)
        self.check_works(service, connection=kept)
        self.assertTrue(is_closed(idle[0]))
        for _ in range(40):
            service.send(service.head(1000) + "{")
        self.check_works(service)

    def test_clients_that_vanish_leave_nothing_behind(self):
        service = self.start("--timeout 600")
        body = json.dumps({"items": [self.good] * 300})
        request = service.head(len(body)) + body
        for i in range(30):
            raw = service.send([request, request[:-9], request * 2][i % 3])
            raw.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", i % 2, 0))
            raw.close()
        half_closed = service.send(request)
        half_closed.shutdown(socket.SHUT_WR)
        self.assertEqual(read_answer(half_closed), (200, {"results": [OPENED] * 300}))
        service.wait_for(lambda: service.metrics()["connections"] == 1)
        self.assertEqual(service.metrics()["queue_bytes"], 0)
        service.process.terminate()
        self.assertEqual(service.process.wait(10), 0)

    def test_stalled_large_bodies_shut_out_no_small_one(self):
        service = self.start("--queue-bytes 1")
        large = self.body + " " * 2**18
        stalled = []
        # Two fill the room, unless `large` comes before their end and one is refused in its place.
        while service.ask(large)[0] != 429:
            self.assertLess(len(stalled), 10)
            stalled.append(service.send(service.head(2**25) + " " * (2**25 - 1)))
            time.sleep(0.2)
        self.check_works(service)
        for raw in stalled:
            raw.close()
        service.wait_for(lambda: service.ask(large)[0] == 200)

    def test_trickling_does_not_put_off_the_time_out(self):
        service = self.start("--timeout 1")
        idle = service.send()
        for start in [f"POST {PATH} HTTP/1.1\r\nX: ", service.head(1000)]:
            raw = service.send(start)
            with self.assertRaises(ConnectionError):
                for _ in range(200):
                    raw.sendall(b" ")
                    time.sleep(0.05)
        self.assertTrue(is_closed(idle))

    def test_sigterm_waits_for_a_body_but_takes_nothing_new(self):
        service = self.start()
        kept = service.connect()
        raw = service.send(service.head(len(self.body)))
        self.check_works(service, connection=kept)
        service.process.terminate()
        service.wait_for(lambda: "stopping" in service.log())
        self.assertEqual(service.ask(self.body, connection=kept)[0], 503)
        service.process.send_signal(signal.SIGINT)
        raw.sendall(self.body.encode())
        self.assertEqual(read_answer(raw), (200, {"results": [OPENED]}))
        self.assertEqual(service.process.wait(60), 0)
        self.assertEqual(service.log().count("stopping"), 1)

    def test_sigterm_loses_no_answer_to_input_that_follows_the_request(self):
        service = self.start("--delay-us 10000000")
        # The answer is too long for the client's buffer alone, and fits with the service's.
        ref = "r" * 500_000
        body = json.dumps({"items": [{**self.good, "ref": ref}]})
        raw = service.send(service.head(len(body)) + body)
        service.wait_for(lambda: service.metrics()["queue_bytes"] > 0)
        raw.sendall(b"\r\n")
        service.process.terminate()
        time.sleep(0.3)
        raw.sendall(b"\r\n")
        self.assertEqual(read_answer(raw), (200, {"results": [{**OPENED, "ref": ref}]}))
        self.assertEqual(service.process.wait(60), 0)

    def test_no_core_file(self):
        # The kernel gives root the files in /proc of a process that it would not dump.
        how = {"group": 65534} if os.geteuid() == 0 else {}
        service = Service(self, f"--format hpke --key {self.key}", **how)
        self.assertEqual(Path(f"/proc/{service.process.pid}/status").stat().st_gid, 0)

    def test_a_lack_of_memory_is_answered_and_passes(self):
        service = self.start("--threads 1")
        self.check_works(service)
        pid = service.process.pid
        mapped = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
        if mapped > 2**36:
            self.skipTest("a sanitizer or an emulator has its own allocator")
        resource.prlimit(pid, resource.RLIMIT_AS, (mapped + 2**23,) * 2)
        self.assertEqual(service.ask(" " * 2**25), (500, {"error": "out of memory"}))
        self.check_works(service)

        def allow_few_stacks():
            resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**27,) * 2)

        serve = f"serve --format hpke --key {self.key} --port 0 --threads 1024"
        how = {"preexec_fn": allow_few_stacks, "cwd": self.folder, "timeout": 60}
        self.check_refused(serve, "cannot start 1024 threads", **how)

    def test_config_and_reload(self):
        keys = {"default": {"format": "hpke", "key": "key"}}
        config = self.write("config", "\ufeff// note\r\n" + json.dumps({"keys": keys}))
        service = Service(self, f"--config {config}")

        def reload(text):
            self.write("config", text)
            return service.reload()

        keys["b.2"] = {"format": "tink", "key": "second", "key_id": 5, "compressed": True}
        self.assertIn("reload failed", reload(json.dumps({"keys": keys})))
        self.check_works(service)
        options = "--format tink --key-id 5 --compressed"
        item = {"ciphertext": self.encrypt(self.keygen("p256", "second"), [SECRET], options)[0]}
        begun = service.send(service.head(len(self.body)))
        self.check_works(service)
        del keys["default"]
        self.write("modlane.token", "a-new-token-0123456789\r\n")
        self.assertIn("reloaded", reload(json.dumps({"keys": keys})))
        begun.sendall(self.body.encode())
        self.assertEqual(read_answer(begun), (200, {"results": [OPENED]}))
        self.assertEqual(service.ask([item], "/v1/keys/b.2/decrypt")[0], 401)
        service.token = "a-new-token-0123456789"
        self.assertEqual(service.ask([self.good])[0], 404)
        answer = service.ask([item, self.good, {**item, "aad": "AA=="}], "/v1/keys/b.2/decrypt")[1]
        errors = [{"error": "decryption failed"}, {"error": "this key's format has no AAD"}]
        self.assertEqual(answer, {"results": [OPENED, *errors]})

    def test_a_rotation_loses_no_message(self):
        def configure(*entries):
            self.write("config", json.dumps({"keys": {"default": entries}}))

        def listed():
            status, answer = service.ask(None, "/v1/keys", method="GET")
            self.assertEqual((status, answer["keys"][0]["name"]), (200, "default"))
            return answer["keys"][0]["keys"]

        new = self.keygen("p256", "new")
        item = {"ciphertext": self.encrypt(new, [SECRET], "--format tink --key-id 5")[0]}
        old_entry = {"format": "hpke", "key": "key"}
        new_entry = {"format": "tink", "key": ["new"], "key-id": [5]}
        configure(old_entry)
        service = Service(self, "--config config --backend portable")
        self.assertRegex(service.log(), r"version \d.*, back end portable, .* default \(1 key\)")
        self.assertEqual(service.ask([item, self.good])[1], {"results": [FAILED, OPENED]})
        configure(new_entry, old_entry)
        self.assertIn("default (2 keys)", service.reload())
        self.assertEqual(service.ask([item, self.good])[1], {"results": [OPENED, OPENED]})
        point = Path("new.pub").read_text().strip()
        mark = hashlib.sha256(bytes.fromhex(point)).hexdigest()[:16]
        described = {"format": "tink", "curve": "p256", "public_key": point, "fingerprint": mark}
        first, second = listed()
        self.assertEqual(first, {**described, "key_id": 5})
        opened = 'opened_total{{key="default",fingerprint="{fingerprint}"}}'.format_map
        metrics = service.metrics()
        self.assertEqual((metrics[opened(first)], metrics[opened(second)]), (1, 2))
        self.assertRegex(str(metrics), 'build_info{version="[0-9.]+",backend="portable",keys="2"}')
        self.assertIn('request_seconds_bucket{le="5e-05"}', metrics)
        configure(new_entry)
        service.reload()
        self.assertEqual(service.ask([item, self.good])[1], {"results": [OPENED, FAILED]})
        self.assertEqual(listed(), [first])
        self.assertNotIn(opened(second), service.metrics())

    def test_items_have_their_own_info_and_spelling(self):
        service = self.start("--info a")
        own = self.encrypt(self.key, [SECRET], "--format hpke --info a")[0]
        items = [{"ciphertext": own}, self.good, {**self.good, "info": ""}]
        items += [{"ciphertext": own, "info": each} for each in ("YQ", "Yg==", "*")]
        results = [OPENED, FAILED, OPENED, OPENED, FAILED, {"error": "info is not base64"}]
        self.assertEqual(service.ask(items)[1], {"results": results})
        raw = b64decode(own)
        spelt = ["0" * 33, "0" * 32, own, raw.hex(), urlsafe_b64encode(raw).decode()]
        results = [{"error": "ciphertext has an odd number of hex digits"}, FAILED, *[OPENED] * 3]
        items = [{"ciphertext": each} for each in spelt]
        self.assertEqual(service.ask(items)[1], {"results": results})

    def test_a_limited_token(self):
        keys = {name: {"format": "hpke", "key": "key"} for name in ("default", "other")}

        def configure(**tokens):
            return self.write("config", json.dumps({"keys": keys, "tokens": tokens}))

        def get(path, **how):
            return service.ask(None, path, method="GET", **how)

        limited = {"token-file": "limited", "keys": ["default"]}
        service = Service(self, f"--config {configure(a=limited)}")
        self.assertEqual([each["name"] for each in get("/v1/keys")[1]["keys"]], list(keys))
        self.assertEqual(get("/v1/keys", headers={})[0], 401)
        self.assertEqual(Path("limited").stat().st_mode & 0o777, 0o600)
        service.token = Path("limited").read_text().strip()
        self.check_works(service)
        self.assertEqual([each["name"] for each in get("/v1/keys")[1]["keys"]], ["default"])
        for name in ("other", "absent"):
            answer = service.ask([self.good], f"/v1/keys/{name}/decrypt")
            self.assertEqual(answer, (403, {"error": "this token is not for this key"}))
        for bad, cause in [({"keys": "absent"}, "no key absent"), ({}, "same as another")]:
            configure(a=limited, b={**limited, **bad})
            self.assertIn(cause, service.reload())
        self.check_works(service)
        configure()
        service.reload()
        self.assertEqual(service.ask([self.good])[0], 401)

    def test_bad_settings(self):
        key = '{"format": "hpke", "key": "key"}'
        for text, cause in {
            "{}": "no key",
            "port = 1": "not JSON at line 1",
            '{"prot": 1}': "prot: there is no such option",
            '{"timeout": 0}': "timeout: expected a whole number",
            '{"keys": {"a": {"key": "key"}}}': '"format" in a config',
            '{"keys": {"a": [{"format": "hpke"}]}}': 'keys.a: "key" is required',
            '{"tokens": {"t": {"token-file": "t"}}}': "tokens.t: both token-file and keys",
            f'{{"keys": {{"a": {key}, "a": {key}}}}}': "keys.a: it is given twice",
            f'{{"keys": {{"a\\"b": {key}}}}}': "a key's name",
            f'{{"address": "{MAPPED}", "keys": {{"a": {key}}}}}': "needs TLS",
        }.items():
            with self.subTest(text):
                config = self.write("config", text)
                self.check_refused(f"serve --port 0 --config {config}", cause, timeout=60)
        serve = f"serve --format hpke --key {self.key} --token-file {self.folder / 'token'} --port"
        for token, cause in {"": "one token", "short": "at least 16", "a" * 20 + "#b": "#"}.items():
            self.write("token", token)
            self.check_refused(f"{serve} 0", cause, timeout=60)
        self.write("token", "a" * 20)
        self.check_refused(f"{serve} 0 --tls-key {self.key}", "go together", timeout=60)
        both = f"--tls-key {self.key} --tls-cert {self.key}"
        self.check_refused(f"{serve} 0 {both}", "cannot start TLS", timeout=60)
        self.check_refused(f"{serve} {self.start().port}", "cannot listen", timeout=60)

    def certify(self, name):
        """A new key and certificate, and a client's context that trusts only that."""
        if not shutil.which("openssl"):
            self.skipTest("needs the openssl command")
        request = f"req -x509 -key {self.keygen('p256', name)} -out {name}.crt -subj /CN=test"
        extension = ["-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run(["openssl", *request.split(), *extension], check=True)
        return ssl.create_default_context(cafile=f"{name}.crt")

    def connect_tls(self, service, context):
        connection = http.client.HTTPSConnection("127.0.0.1", service.port, context=context)
        self.addCleanup(connection.close)
        return connection

    def test_tls(self):
        context = self.certify("tls")
        service = self.start("--tls-cert tls.crt --tls-key tls")
        service.send()
        answer = service.ask([self.good] * 300, connection=self.connect_tls(service, context))[1]
        self.assertEqual(answer, {"results": [OPENED] * 300})
        with self.assertRaises((ConnectionError, http.client.HTTPException)):
            service.ask([self.good])
        try:
            with socket.socket(socket.AF_INET6) as probe:
                probe.bind((MAPPED, 0))
        except OSError:
            self.skipTest("the token for metrics beyond loopback: needs IPv6")
        keys = {"default": {"format": "hpke", "key": "key"}}
        tokens = {"a": {"token-file": "limited", "keys": "default"}}
        self.write("config", json.dumps({"keys": keys, "tokens": tokens}))
        service = Service(
            self, f"--config config --tls-cert tls.crt --tls-key tls --address {MAPPED}"
        )
        connection = self.connect_tls(service, context)
        self.assertEqual(service.ask(None, "/metrics", connection, "GET")[0], 200)
        self.assertEqual(service.ask(None, "/metrics", connection, "GET", {})[0], 401)
        service.token = Path("limited").read_text().strip()
        self.assertEqual(service.ask(None, "/metrics", connection, "GET")[0], 403)

    def test_a_new_certificate_closes_no_connection(self):
        old, new = self.certify("tls"), self.certify("new")
        service = self.start("--tls-cert tls.crt --tls-key tls")
        silent, kept = service.send(), self.connect_tls(service, old)
        self.check_works(service, connection=kept)
        before = kept.sock
        Path("new.crt").replace("tls.crt")
        self.assertIn("reload failed", service.reload())
        self.check_works(service, connection=self.connect_tls(service, old))
        Path("new").replace("tls")
        self.assertIn("reloaded the certificate", service.reload())
        self.check_works(service, connection=self.connect_tls(service, new))
        with self.assertRaises(ssl.SSLCertVerificationError):
            self.connect_tls(service, old).connect()
        self.check_works(service, connection=kept)
        self.assertIs(kept.sock, before)
        # A connection from before the reload may still make its handshake.
        kept.close()
        kept.sock = old.wrap_socket(silent, server_hostname="127.0.0.1")
        self.check_works(service, connection=kept)
