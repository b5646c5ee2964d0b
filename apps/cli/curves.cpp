// keygen, pubkey, ecdh, sign, verify, recover and hash-to-curve: lines of hex to lines of hex.
#include <sys/stat.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "io/byte_columns.hpp"
#include "io/output.hpp"
#include "io/stream.hpp"
#include "keys.hpp"
#include "modlane/curves.hpp"
#include "modlane/files.hpp"
#include "modlane/key_files.hpp"
#include "modlane/support/hash.hpp"

namespace modlane::cli {
namespace {

enum class SignatureScheme : std::uint8_t { ecdsa, bip340, ed25519 };

struct CurveRequest {
  Options engine;
  std::optional<Curve> curve;
  std::optional<std::string> key;   ///< The file to read, or for keygen to write.
  std::optional<std::string> peer;  ///< A file with the public key of all items.
  std::optional<PointForm> form;
  SignatureScheme scheme = SignatureScheme::ecdsa;
  std::string suite;
  std::string dst;
  bool raw = false;
  bool recoverable = false;
  bool low_s = false;
  std::string file = "-";
};

using Cells = std::vector<ByteStrings>;
using CurveCall = std::function<CurveResults(const Engine&, const Cells&)>;
using PrintItem =
    std::function<void(const CurveResults&, std::size_t item, std::uint64_t line, Printer&)>;

/// The memory that an item takes beyond its text: views, a result and the library's numbers.
constexpr std::size_t curve_item_bytes = 2048;

void print_hex(const CurveResults& results, std::size_t item, std::uint64_t line,
               Printer& printer) {
  if (results.status(item) != CurveStatus::ok) {
    return printer.add_failure(line, describe(results.status(item)));
  }
  write_hex_digits(results[item], printer.add(2 * results[item].size()));
}

/// BIP-340 and Ed25519 define a verdict for every key of the right length. ECDSA does not.
bool is_verdict(CurveStatus status, SignatureScheme scheme) {
  using enum CurveStatus;
  if (status == wrong_signature || status == bad_signature_encoding || status == high_s)
    return true;
  return scheme != SignatureScheme::ecdsa &&
         (status == coordinate_out_of_range || status == not_on_curve || status == small_order);
}

/// An invalid signature counts as failed, so that a script cannot take it for success.
PrintItem print_verdict(SignatureScheme scheme) {
  return [scheme](const CurveResults& results, std::size_t item, std::uint64_t line,
                  Printer& printer) {
    const CurveStatus status = results.status(item);
    if (status == CurveStatus::ok) return printer.add("valid");
    std::string cause(describe(status));
    if (is_verdict(status, scheme)) {
      printer.add("invalid");
      return printer.complain(line, cause);
    }
    if (status == CurveStatus::signature_is_raw) cause += "; give --raw";
    if (status == CurveStatus::signature_is_der && scheme == SignatureScheme::ecdsa) {
      cause += "; leave out --raw";
    }
    printer.add_failure(line, cause);
  };
}

/// A title may start with "Add" or "Face".
bool is_hex_value(std::string_view cell) { return cell.size() >= 8 && is_hex(cell); }

/// A message may be short.
bool is_message_value(std::string_view cell) { return is_hex(cell); }

/// The digest on a line that sha256sum, shasum --tag or openssl dgst wrote; otherwise the line.
std::string_view without_file_name(std::string_view line) {
  const auto is_digest = [](std::string_view text) { return text.size() >= 40 && is_hex(text); };
  // A backslash says that the name is escaped.
  const std::string_view rest = line.substr(line.starts_with('\\') ? 1 : 0);
  const std::string_view first = rest.substr(0, rest.find(' '));
  const std::string_view name = rest.substr(first.size());
  if (name.size() > 2 && (name.starts_with("  ") || name.starts_with(" *")) && is_digest(first)) {
    // Two digests may also be two columns.
    return is_digest(name.substr(name.rfind(' ') + 1)) ? line : first;
  }
  const std::size_t equals = rest.rfind("= ");
  const bool tagged =
      equals != std::string_view::npos && rest.starts_with("SHA") &&
      (rest.substr(0, equals).ends_with(')') || rest.substr(0, equals).ends_with(") "));
  return tagged ? rest.substr(equals + 2) : line;
}

Column point_column() {
  return {.name = "point", .words = {"points", "public_key", "pubkey", "public", "peer"}};
}
/// With both "public" and "key", the two words of "public key" would name it twice.
Column signer_column() {
  return {.name = "point", .words = {"points", "public_key", "pubkey", "key", "keys", "peer"}};
}
Column digest_column() { return {"digest", {"digests", "hash", "sha256", "sha384", "sha512"}}; }

Column hex_message_column() { return {"message", {"messages", "msg"}}; }
Column signature_column() { return {"signature", {"signatures", "sig"}}; }

/// The `number` is the column that may have an odd number of digits, if there is one.
Streamed stream_hex(const CurveRequest& request, const Curve& curve, TableLayout layout,
                    const CurveCall& compute, const PrintItem& print = print_hex,
                    std::optional<std::size_t> number = {}) {
  check_input(request.file, request.key);
  const Engine engine(request.engine);
  // Misuse is refused before any input is read.
  compute(engine, Cells(layout.columns().size(), std::span<const Bytes>()));
  const auto decode = [&](TableReader& table, std::size_t column, WipedBytes& bytes) {
    const std::string_view cell = table[column];
    const std::string& name = table.layout().columns()[column].name;
    if (name == "message" && (cell == "-" || cell == "0x" || cell == "0X")) return "";
    // In base64, SPKI starts with an M.
    if (name == "point" && cell.starts_with('M')) {
      return read_encoded(cell, Encoding::base64, bytes) ? "" : "not hex, and not SPKI in base64";
    }
    const std::string_view digits = without_hex_prefix(cell);
    const std::size_t size = (digits.size() + 1) / 2;
    bytes.resize(bytes.size() + size);
    if (size == 0 || !read_hex(digits, std::span(bytes).last(size))) return "not hex";
    return digits.size() % 2 == 0 || column == number
               ? ""
               : "an odd number of hex digits; was a leading 0 lost?";
  };
  const auto handler = [&](const Engine& own, Parts& parts) {
    const ByteColumns items(parts, decode);
    const Clock::time_point loaded = Clock::now();
    const CurveResults results = compute(own, items.columns());
    const Clock::duration arithmetic = Clock::now() - loaded;
    items.print(parts, [&](std::size_t item, std::uint64_t line, Printer& printer) {
      print(results, item, line, printer);
    });
    return arithmetic;
  };
  return stream_table(engine, request.file, TableReader(std::move(layout)),
                      {curve_item_bytes, 8 * curve.field_bytes()}, handler);
}

PrivateKey read_key(const CurveRequest& request) {
  return PrivateKey::read(*request.key, request.curve);
}

SignatureForm signature_form(const CurveRequest& request) {
  if (request.recoverable) return SignatureForm::recoverable;
  return request.raw ? SignatureForm::raw : SignatureForm::der;
}

std::string public_line(const CurveRequest& request, const PrivateKey& key) {
  const CurveResults point = multiply_base(Engine(request.engine), key.curve(), key.scalar(),
                                           request.form.value_or(PointForm::uncompressed));
  std::string text;
  append_hex(point[0], text);
  return text + "\n";
}

ecies::PublicKey read_peer(const std::string& file, const std::optional<Curve>& curve) {
  if (curve) return ecies::read_public_key({.file = file, .curve = curve});
  // No curve is guessed: half of all compressed points on one curve are points on another too.
  return parse_secret_file(file, max_key_file_bytes, [](std::string_view text) {
    const std::vector<StoredKey> keys = parse_keys(text);
    if (keys.empty()) throw Error("expected PEM, DER or JWK; a key in hex needs --curve");
    const StoredKey& key = main_key(keys);
    return ecies::PublicKey{key.curve, point_of(key)};
  });
}

/// Whether the input is a key file, such as one in PEM, and no table. A pipe cannot be read twice.
bool is_key_file(const std::string& file) {
  struct stat input{};
  if (file == "-" || ::stat(file.c_str(), &input) != 0 || !S_ISREG(input.st_mode) ||
      std::cmp_greater(input.st_size, max_key_file_bytes)) {
    return false;
  }
  return parse_secret_file(file, max_key_file_bytes,
                           [](std::string_view text) { return !parse_keys(text).empty(); });
}

Exit run_ecdh_with_key(const CurveRequest& request, const Column& scalar, PointForm form) {
  const PrivateKey key = read_key(request);
  const auto compute = [&](const Engine& engine, const Cells& cells) {
    return multiply(engine, key.curve(), key.scalar(), cells[0], form);
  };
  if (!request.peer && !is_key_file(request.file)) {
    return stream_hex(request, key.curve(), {{point_column()}, {scalar}, {is_hex_value}}, compute)
        .exit;
  }
  if (request.peer && request.file != "-") throw Error("with --key and --peer there is no FILE");
  const ecies::PublicKey peer = read_peer(request.peer.value_or(request.file), key.curve());
  const CurveResults product = compute(Engine(request.engine), {peer.point});
  if (!product.ok()) throw Error("bad public key: " + std::string(describe(product.status(0))));
  WipedText line;
  append_encoded(product[0], Encoding::hex, line);
  write_out(line += '\n');
  return Exit::done;
}

Exit run_ecdh(const CurveRequest& request) {
  const PointForm form = request.form.value_or(PointForm::x);
  const Column scalar{
      .name = "scalar", .words = {"scalars", "private_key", "private"}, .option = "--key"};
  if (request.key) return run_ecdh_with_key(request, scalar, form);
  if (request.peer) throw Error("--peer needs --key");
  if (!request.curve) throw Error("--curve or --key is required; see --help");
  const auto compute = [&](const Engine& engine, const Cells& cells) {
    return multiply(engine, *request.curve, cells[0], cells[1], form);
  };
  const auto number = request.curve->weierstrass() ? std::optional<std::size_t>(0) : std::nullopt;
  return stream_hex(request, *request.curve, {{scalar, point_column()}, {}, {is_hex_value}},
                    compute, print_hex, number)
      .exit;
}

Exit run_sign(const CurveRequest& request) {
  const PrivateKey key = read_key(request);
  const SignOptions options{signature_form(request), request.low_s};
  const auto compute = [&](const Engine& engine, const Cells& cells) {
    return sign(engine, key.curve(), key.scalar(), cells[0], options);
  };
  const TableLayout layout({digest_column()}, {},
                           {.is_value = is_hex_value, .unwrap = without_file_name});
  return stream_hex(request, key.curve(), layout, compute).exit;
}

/// The curve that the options name or imply, if there is one.
std::optional<Curve> verifying_curve(const CurveRequest& request) {
  if (request.scheme == SignatureScheme::ecdsa) return request.curve;
  Curve own(request.scheme == SignatureScheme::bip340 ? "secp256k1" : "ed25519");
  if (request.curve && *request.curve != own) throw Error("this scheme is only on " + own.name());
  if (request.low_s) throw Error("--low-s is only for ECDSA");
  return own;
}

Exit run_verify(const CurveRequest& request) {
  const SignatureScheme scheme = request.scheme;
  const bool is_ecdsa = scheme == SignatureScheme::ecdsa;
  const std::optional<Curve> named = verifying_curve(request);
  if (!named && !request.peer) throw Error("--curve or --peer is required; see --help");
  std::vector<Column> columns{is_ecdsa ? point_column() : signer_column(),
                              is_ecdsa ? digest_column() : hex_message_column(),
                              signature_column()};
  std::vector<Column> replaced;
  std::optional<ecies::PublicKey> signer;
  if (request.peer) {
    if (scheme == SignatureScheme::bip340) throw Error("with bip340, each line has its key");
    check_input(request.file, request.peer);
    signer = read_peer(*request.peer, named);
    replaced = {columns.front()};
    replaced.front().option = "--peer";
    columns.erase(columns.begin());
  }
  const Curve& curve = signer ? signer->curve : *named;
  if (is_ecdsa && curve.name() == "ed25519") throw Error("ed25519 needs --scheme ed25519");
  const auto compute = [&](const Engine& engine, const Cells& cells) {
    const ByteStrings keys = signer ? signer->point : cells.front();
    const ByteStrings& messages = cells[cells.size() - 2];
    if (scheme == SignatureScheme::bip340)
      return verify_bip340(engine, keys, messages, cells.back());
    if (!is_ecdsa) return verify_ed25519(engine, keys, messages, cells.back());
    return verify(engine, curve, keys, messages, cells.back(),
                  {signature_form(request), request.low_s});
  };
  const Streamed streamed =
      stream_hex(request, curve, {columns, replaced, {is_ecdsa ? is_hex_value : is_message_value}},
                 compute, print_verdict(scheme));
  if (streamed.items == 0) throw Error("the input has no signature, so nothing was verified");
  return streamed.exit;
}

Exit run_recover(const CurveRequest& request) {
  const auto compute = [&](const Engine& engine, const Cells& cells) {
    return recover(engine, *request.curve, cells[0], cells[1],
                   request.form.value_or(PointForm::uncompressed));
  };
  const TableLayout layout({digest_column(), signature_column()}, {}, {is_hex_value});
  return stream_hex(request, *request.curve, layout, compute).exit;
}

Exit run_hash_to_curve(const CurveRequest& request) {
  const auto compute = [&](const Engine& engine, const Cells& cells) {
    return hash_to_curve(engine, request.suite, support::bytes_of(request.dst), cells[0],
                         request.form.value_or(PointForm::uncompressed));
  };
  const TableLayout layout({hex_message_column()}, {}, {is_message_value});
  return stream_hex(request, curve_of_suite(request.suite), layout, compute).exit;
}

Exit run_keygen(const CurveRequest& request) {
  if (*request.key == "-") throw Error("--out takes a file: a private key is never printed");
  const PrivateKey key = PrivateKey::generate(*request.curve);
  const std::string line = public_line(request, key);
  key.save(*request.key);
  try {
    write_out(line);
  } catch (const std::exception& error) {
    throw Error(std::string(error.what()) + "; the key is saved, and pubkey prints its public key");
  }
  return Exit::done;
}

Exit run_pubkey(const CurveRequest& request) {
  write_out(public_line(request, read_key(request)));
  return Exit::done;
}

void add_key(Command& command, CurveRequest& request) {
  command.text("--key", "FILE", "A private key: PEM, DER, JWK, a Tink keyset, or hex with --curve",
               request.key);
}

void add_peer(Command& command, CurveRequest& request) {
  command.text("--peer", "FILE",
               "A public key, in place of each line's point: PEM, DER, JWK or hex", request.peer);
}

void add_form(Command& command, CurveRequest& request, const std::string& usual) {
  command.value("--form", "FORM", "x, compressed or uncompressed (default: " + usual + ")",
                [&request](const std::string& text) {
                  request.form = static_cast<PointForm>(
                      read_choice(text, {"x", "compressed", "uncompressed"}));
                });
}

void add_raw(Command& command, CurveRequest& request) {
  command.flag("--raw", "A signature is r and s at full width, not DER", request.raw);
}

void add_input(Command& command, CurveRequest& request) {
  command.text("FILE", "PATH", "One item a line; standard input if absent or -", request.file);
}

}  // namespace

void check_input(const std::string& file, const std::optional<std::string>& key) {
  struct stat input{};
  const bool exists = ::stat(file == "-" ? "/dev/stdin" : file.c_str(), &input) == 0;
  // The reader's message would repeat it.
  if (!exists && looks_like_secret(file)) {
    throw Error(
        "there is no such FILE, and it looks like a secret: keys and items are read from files");
  }
  // Reading the key empties a pipe, and no items would pass for success. A terminal can give both.
  struct stat other{};
  if (exists && key && ::stat(key->c_str(), &other) == 0 && !S_ISCHR(other.st_mode) &&
      other.st_dev == input.st_dev && other.st_ino == input.st_ino) {
    throw Error("the key and the items cannot come from the same file or pipe");
  }
}

void add_curve_commands(Command parent) {
  // One command runs, so all may fill the same request.
  const auto request = std::make_shared<CurveRequest>();
  // The shell's completion offers the words after "One of".
  const std::string names = "OpenSSL's other prime curves work too.  One of " + Curve::choices();
  const auto add = [&](Exit (*run)(const CurveRequest&), const char* name, const char* summary,
                       const char* footer) {
    Command command = parent.add(name, summary, footer);
    command
        .value("--curve", "NAME", names,
               [request](const std::string& text) { request->curve.emplace(text); })
        .engine(request->engine)
        .run_with_key([run, request] { return run(*request); });
    return command;
  };

  Command keygen = add(run_keygen, "keygen", "Make a private key, and print its public key",
                       "Example:\n  modlane keygen --curve p256 --out key.pem > key.pub");
  keygen.text("--out", "FILE", "A new file for the key, as PKCS #8 PEM that only you can read",
              request->key);
  add_form(keygen, *request, "uncompressed");
  keygen.require("--curve").require("--out");

  Command pubkey = add(run_pubkey, "pubkey", "Print the public key of a private key",
                       "Example:\n  modlane pubkey --key key.pem");
  add_key(pubkey, *request);
  add_form(pubkey, *request, "uncompressed");
  pubkey.require("--key");

  Command ecdh = add(run_ecdh, "ecdh", "Compute shared secrets: scalar * point",
                     "A line holds, in hex, the scalar if there is no --key, then the point.\n"
                     "Example:\n  modlane ecdh --key key.pem peer.pub");
  add_key(ecdh, *request);
  add_peer(ecdh, *request);
  add_form(ecdh, *request, "x");
  add_input(ecdh, *request);

  Command signer = add(run_sign, "sign", "Sign digests with ECDSA (RFC 6979)",
                       "A line holds a digest in hex, or is one that sha256sum wrote.\n"
                       "Example:\n  sha256sum message | modlane sign --key key.pem");
  add_key(signer, *request);
  add_raw(signer, *request);
  signer.flag("--recoverable", "A signature is r, s and the recovery id v, for recover",
              request->recoverable);
  signer.flag("--low-s", "Take the smaller s, as Bitcoin and Ethereum do", request->low_s);
  add_input(signer, *request);
  signer.require("--key");

  Command verifier =
      add(run_verify, "verify", "Check ECDSA, BIP-340 or Ed25519 signatures",
          "A line holds, in hex, point digest signature. BIP-340 and Ed25519 take the message in\n"
          "place of a digest (- if it is empty). The exit status is 1 if any is invalid.\n"
          "Example:\n  paste key.pub digest signature | modlane verify --curve p256    # valid");
  verifier.value("--scheme", "NAME", "The default is ecdsa.  One of ecdsa bip340 ed25519",
                 [request](const std::string& text) {
                   request->scheme = static_cast<SignatureScheme>(
                       read_choice(text, {"ecdsa", "bip340", "ed25519"}));
                 });
  add_peer(verifier, *request);
  add_raw(verifier, *request);
  verifier.flag("--low-s", "The larger s is invalid, as in Bitcoin and Ethereum", request->low_s);
  add_input(verifier, *request);

  Command recoverer =
      add(run_recover, "recover", "Find the public keys of ECDSA signatures",
          "A line holds, in hex, a digest and then r, s and v as one cell. v is 0 to 3, 27 or 28.\n"
          "Example:\n  paste digest signature | modlane recover --curve secp256k1");
  add_form(recoverer, *request, "uncompressed");
  add_input(recoverer, *request);
  recoverer.require("--curve");

  Command hasher =
      parent.add("hash-to-curve", "Hash messages to points (RFC 9380)",
                 "A line holds a message in hex (- if it is empty).\n"
                 "Example:\n  echo 616263 | modlane hash-to-curve --suite p256 --dst my-app-v1");
  hasher
      .text("--suite", "NAME",
            "An ID such as P256_XMD:SHA-256_SSWU_RO_, or for RO_ its curve.  One of p256 p384 p521 "
            "secp256k1 ed25519 ristretto255",
            request->suite)
      .text("--dst", "TEXT", "The domain separation tag, which names your protocol", request->dst)
      .engine(request->engine)
      .run_with_key([request] { return run_hash_to_curve(*request); });
  add_form(hasher, *request, "uncompressed");
  add_input(hasher, *request);
  hasher.require("--suite").require("--dst");
}

}  // namespace modlane::cli
