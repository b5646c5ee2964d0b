"""Tink's own keysets, in the command and in a service that rotates them under load."""

import itertools
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import tink
from command import run
from service import KeyTest, Service, b64
from tink import aead, hybrid, secret_key_access
from tink.proto import common_pb2, ecies_aead_hkdf_pb2, hpke_pb2, tink_pb2

hybrid.register()
TEMPLATES = {
    name: getattr(hybrid.hybrid_key_templates, name)
    for name in dir(hybrid.hybrid_key_templates)
    if name.startswith(("ECIES", "DHKEM"))
}
PREFIXES = [tink_pb2.TINK, tink_pb2.LEGACY, tink_pb2.RAW, tink_pb2.CRUNCHY]
CLIENTS = 4
MOST_REQUESTS = 100_000


def other_templates():
    """The curves, points and ciphers that only Tink's other languages have templates for."""
    usual = TEMPLATES["ECIES_P256_HKDF_HMAC_SHA256_AES128_GCM"]
    for curve, form, body in [
        ("NIST_P256", "DO_NOT_USE_CRUNCHY_UNCOMPRESSED", "AES128_CTR_HMAC_SHA256"),
        ("NIST_P384", "COMPRESSED", "AES256_CTR_HMAC_SHA256"),
        ("NIST_P521", "UNCOMPRESSED", "AES256_GCM"),
        ("CURVE25519", "COMPRESSED", "XCHACHA20_POLY1305"),
    ]:
        shape = ecies_aead_hkdf_pb2.EciesAeadHkdfKeyFormat.FromString(usual.value)
        shape.params.kem_params.curve_type = getattr(common_pb2, curve)
        shape.params.kem_params.hkdf_hash_type = common_pb2.SHA384
        shape.params.kem_params.hkdf_salt = b"salt"
        shape.params.ec_point_format = getattr(common_pb2, form)
        shape.params.dem_params.aead_dem.CopyFrom(getattr(aead.aead_key_templates, body))
        yield tink_pb2.KeyTemplate(type_url=usual.type_url, value=shape.SerializeToString())
    usual = TEMPLATES["DHKEM_X25519_HKDF_SHA256_HKDF_SHA256_AES_128_GCM"]
    # This Tink cannot seal with HPKE on P-384 or P-521.
    suite = hpke_pb2.HpkeParams(kem="DHKEM_P256_HKDF_SHA256", kdf="HKDF_SHA256", aead="AES_256_GCM")
    shape = hpke_pb2.HpkeKeyFormat(params=suite)
    yield tink_pb2.KeyTemplate(type_url=usual.type_url, value=shape.SerializeToString())


class Keyset:
    def __init__(self):
        self.proto = tink_pb2.Keyset()

    def add(self, template, prefix=None):
        template = tink_pb2.KeyTemplate.FromString(template.SerializeToString())
        template.output_prefix_type = template.output_prefix_type or tink_pb2.TINK
        made = tink.new_keyset_handle(template)
        blob = tink.proto_keyset_format.serialize(made, secret_key_access.TOKEN)
        self.proto.key.extend(tink_pb2.Keyset.FromString(blob).key)
        key = self.proto.key[-1]
        key.output_prefix_type = prefix or key.output_prefix_type
        self.proto.primary_key_id = self.proto.primary_key_id or key.key_id
        return key

    def handle(self):
        blob = self.proto.SerializeToString()
        return tink.proto_keyset_format.parse(blob, secret_key_access.TOKEN)

    def promote(self, key):
        """Makes it the primary key, and gives a sender."""
        self.proto.primary_key_id = key.key_id
        return self.handle().public_keyset_handle().primitive(hybrid.HybridEncrypt)

    def private(self):
        return tink.json_proto_keyset_format.serialize(self.handle(), secret_key_access.TOKEN)

    def public(self):
        public = self.handle().public_keyset_handle()
        return tink.json_proto_keyset_format.serialize_without_secret(public)


class Keysets(KeyTest):
    def test_one_keyset_of_every_kind_in_both_directions(self):
        self.assertEqual(len(TEMPLATES), 10)
        keyset, lines = Keyset(), ["ciphertext,context"]
        for template, prefix in itertools.product(
            [*TEMPLATES.values(), *other_templates()], PREFIXES
        ):
            sender = keyset.promote(keyset.add(template, prefix))
            context = bytes([len(lines)])
            lines.append(f"{b64(sender.encrypt(context * 40, context))},{b64(context)}")
            self.write("public", keyset.public())
            done = run("encrypt --to public --info back --output-encoding hex", "aGk=")
            recipient = keyset.handle().primitive(hybrid.HybridDecrypt)
            self.assertEqual(recipient.decrypt(bytes.fromhex(done.stdout.decode()), b"back"), b"hi")
        self.write("keyset", keyset.private())
        expected = [b64(bytes([i]) * 40) for i in range(1, len(lines))]
        self.check("decrypt --key keyset", "\n".join(lines), expected)

    def client(self, number, service):
        """Each request mixes messages to the keys in use with one to a retired key."""
        choose, connection = random.Random(number), service.connect()
        for _ in range(MOST_REQUESTS):
            state = self.state
            if state is None:
                return
            senders, retired = state
            items, results = [], []
            for sender in senders * choose.choice([1, 2, 20]) + retired:
                text, context = (choose.randbytes(choose.randrange(70)) for _ in range(2))
                items.append(
                    {"ciphertext": b64(sender.encrypt(text, context)), "info": b64(context)}
                )
                failed = {"error": "decryption failed"}
                results.append(failed if sender in retired else {"plaintext": b64(text)})
            self.assertEqual(service.ask(items, connection=connection), (200, {"results": results}))
            with self.lock:
                self.answered[number] = state
                self.counts.update(next(iter(each)) for each in results)

    def test_rotation_under_load_loses_no_message(self):
        keyset, (first, *later) = Keyset(), TEMPLATES.values()
        old = keyset.add(first)
        sender = keyset.promote(old)
        service = Service(self, f"--key {self.write('keyset', keyset.private())} --threads 2")
        self.state, self.answered = ([sender], []), {}
        self.lock, self.counts = threading.Lock(), Counter()

        def reload():
            self.write("next", keyset.private()).replace("keyset")
            self.assertIn("reloaded", service.reload())

        def move_clients(*state):
            self.state = state

            def moved():
                for each in clients:
                    self.assertFalse(each.done() and not each.result(), "a client has stopped")
                return all(self.answered.get(i) is state for i in range(CLIENTS))

            service.wait_for(moved)

        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(self.client, i, service) for i in range(CLIENTS)]
            try:
                for template in later:
                    new = keyset.add(template)
                    reload()
                    previous, sender = sender, keyset.promote(new)
                    move_clients([previous, sender], [])
                    move_clients([sender], [])
                    old.status, old = tink_pb2.DISABLED, new
                    reload()
                    move_clients([sender], [previous])
            finally:
                self.state = None
        for each in clients:
            each.result()
        metrics = service.metrics()
        self.assertEqual(
            metrics['items_total{key="default",result="ok"}'], self.counts["plaintext"]
        )
        self.assertEqual(metrics['reloads_total{result="ok"}'], 2 * len(later))
        print(f"{len(later)} rotations; results: {dict(self.counts)}")
