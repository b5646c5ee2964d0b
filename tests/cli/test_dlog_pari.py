"""PARI plants instances of every kind, and says what their least logarithms are."""

import json
import shutil
import subprocess
import unittest

from command import CommandTest, heavy

# Each instance is a line of JSON, whose note _k has the answers. A case has a base of order n, and
# functions that multiply it, draw any element, give a logarithm or -1, and spell an element.
PRELUDE = r"""
setrand(7);
emit(members, n, times, any, logarithm, spell, both_signs = 0) = {
  my(low = random(3 * n), high = low + random(min(n, 2^30)));
  my(targets = [times(k) | k <- [random(n), random(n), low, high, low - 1, high + 1]]);
  targets = concat(targets, [any(), any()]);
  my(logs = apply(logarithm, targets));
  my(least = (k, from) -> vecmin([from + (s * k - from) % n | s <- if(both_signs, [1, -1], [1])]));
  foreach([0, 1], bounded,
    my(ks = [if(k < 0, -1, least(k, bounded * low)) | k <- logs]);
    print("{", members, if(random(2), Str(",\"n\":", n), ""),
          if(bounded, Str(",\"interval\":", [low, high]), ""),
          ",\"targets\":", apply(spell, targets),
          ",\"_k\":", [if(bounded && k > high, -1, k) | k <- ks], "}"));
}
curve_log(E, P, n, Q) = {
  if(ellmul(E, Q, n) != [0] || (n > 1 && ellweilpairing(E, P, Q, n) != 1), -1, elllog(E, Q, P, n));
}
on_curve(members, E, spell, both_signs = 0) = {
  my(P, n);
  until(n > 2^12, P = ellmul(E, random(E), 1 + random(4)); n = ellorder(E, P));
  emit(Str(members, ",\"P\":", spell(P)), n, k -> ellmul(E, P, k), () -> random(E),
       Q -> curve_log(E, P, n, Q), spell, both_signs);
}
smooth(n) = vecmax(factor(n)[, 1]) < 2^30;
random_curve(bits, coefficients) = {
  my(E);
  until(#E && smooth(ellcard(E)),
    my(p = randomprime([2^(bits - 1), 2^bits]));
    E = ellinit(coefficients(p), p));
  E;
}
xy(P) = if(P == [0], null, lift(P));
"""


@heavy
@unittest.skipUnless(shutil.which("gp"), "PARI is not installed")
class AgainstPari(CommandTest):
    def compare(self, script, count):
        command = ["gp", "-q", "-f", "-s", "100M"]
        made = subprocess.run(
            command, input=PRELUDE + script, text=True, capture_output=True, check=True, timeout=60
        )
        items = [json.loads(line) for line in made.stdout.splitlines()]
        self.assertEqual(len(items), count, made.stderr)
        answers = [k if k >= 0 else "none" for item in items for k in item["_k"]]
        self.check("dlog --threads 1", made.stdout, answers)

    def test_modulo_a_prime(self):
        script = r"""{foreach([20, 40, 64, 200, 1024], bits,
          my(p, g, order);
          until(ispseudoprime(p),
            p = 2; while(p < 2^bits, p *= randomprime(2^min(bits / 2, 22))); p++);
          order = factor(p - 1, 2^22);
          g = Mod(random(p), p)^(2 + random(4));
          my(n = znorder(g, [p - 1, order]));
          emit(Str("\"p\":", p, ",\"g\":", lift(g)), n, k -> g^k, () -> Mod(1 + random(p - 1), p),
               h -> if(h^n != 1, -1, znlog(h, g, n)), lift))}"""
        self.compare(script, 10)

    def test_weierstrass_curves(self):
        script = r"""{foreach([24, 40, 56, 72], bits, foreach([0, 1], special,
          my(E = random_curve(bits, p -> [random(p), if(special, 0, random(p))]));
          on_curve(Str("\"p\":", E.p, ",\"a\":", lift(E.a4), ",\"b\":", lift(E.a6)), E, xy)))}"""
        self.compare(script, 16)

    def test_montgomery_and_edwards_curves(self):
        """With B = 1, PARI has the first as it is. An Edwards curve has a = A + 2 and d = A - 2."""
        script = r"""{foreach([24, 48], bits,
          my(E = random_curve(bits, p -> [0, random(p), 0, 1, 0]), A = lift(E.a2));
          my(members = Str("\"p\":", E.p, ",\"A\":", A));
          on_curve(members, E, xy);
          on_curve(members, E, P -> if(P == [0], null, lift(P[1])), 1);
          on_curve(Str("\"p\":", E.p, ",\"a\":", A + 2, ",\"d\":", A - 2), E,
                   P -> if(P == [0], [0, 1], lift([P[1] / P[2], (P[1] - 1) / (P[1] + 1)]))))}"""
        self.compare(script, 12)

    def test_anomalous_curves(self):
        """They have complex multiplication by -11, with 4 p = 1 + 11 v^2."""
        script = r"""{foreach([30, 100, 256], bits,
          my(p, E);
          until(ispseudoprime(p), p = (1 + 11 * (2 * random(2^(bits / 2)) + 1)^2) / 4);
          until(ellmul(E, random(E), p) == [0],
            my(c = 1 + random(p - 1)); E = ellinit([-264 * c^2, 1694 * c^3], p));
          my(P = random(E), ks = [random(p), 1, p - 1]);
          print("{\"p\":", p, ",\"a\":", lift(E.a4), ",\"b\":", lift(E.a6), ",\"P\":", xy(P),
                ",\"targets\":", [xy(ellmul(E, P, k)) | k <- ks], ",\"_k\":", ks, "}"))}"""
        self.compare(script, 3)

    def test_ed25519(self):
        script = r"""{my(p = 2^255 - 19, E = ellinit([0, 486662, 0, 1, 0], p));
          my(P = [9, ellordinate(E, 9)[1]], c = sqrt(Mod(-486664, p)));
          if(lift(c * 9 / P[2]) % 2, c = -c);
          my(spell = Q -> my(y = lift((Q[1] - 1) / (Q[1] + 1)), x = lift(c * Q[1] / Q[2]));
            concat([strprintf("%02x", (y + x % 2 * 2^255) \ 256^i % 256) | i <- [0..31]]));
          my(ks = [2^200 + random(2^21) | i <- [1..12]]);
          print("{\"curve\":\"ed25519\",\"interval\":", [2^200, 2^200 + 2^20],
                ",\"targets\":", [spell(ellmul(E, P, k)) | k <- ks],
                ",\"_k\":", [if(k > 2^200 + 2^20, -1, k) | k <- ks], "}")}"""
        self.compare(script, 1)
