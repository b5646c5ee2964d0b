// encrypt and decrypt: lines of base64 or hex to the same. No cause of a failure repeats a cell.
#include <algorithm>
#include <bitset>
#include <cctype>
#include <memory>

#include "io/byte_columns.hpp"
#include "io/stream.hpp"
#include "keys.hpp"
#include "modlane/ecies_keys.hpp"
#include "modlane/support/base64.hpp"
#include "modlane/support/encoding.hpp"

namespace modlane::cli {
namespace {

struct EciesRequest {
  Options engine;
  ecies::KeyOptions keys;
  ecies::KeyKind kind = ecies::KeyKind::either;
  std::optional<Encoding> input;
  Encoding output = Encoding::base64;
  std::string file = "-";
};

constexpr std::size_t max_message_line_bytes = std::size_t{64} << 20;
/// The memory that a message takes beyond its text: views, keys and the library's numbers.
constexpr std::size_t message_bytes = 2048;

enum MessageColumn : std::uint8_t { message_column, aad_column, info_column };

/// Words such as "Confidential" and "data" are base64 too, but few messages look like them. Many
/// more words are base64 without its padding, so that counts only in a long cell.
bool is_base64_value(std::string_view cell) {
  WipedBytes bytes;
  const auto is_lower = [](unsigned char c) { return std::islower(c) != 0 || c == '_'; };
  if (std::ranges::all_of(cell.substr(1), is_lower)) return false;
  return cell.size() < telling_digits ? read_base64(cell, bytes)
                                      : read_encoded(cell, Encoding::base64, bytes);
}

/// A file may have both a plaintext and a ciphertext column.
TableLayout message_layout(bool encrypting, std::optional<Encoding> encoding) {
  const Column aad{
      .name = "aad", .words = {"ad", "associated_data", "additional_data"}, .optional = true};
  const Column info{
      .name = "info", .words = {"context", "context_info"}, .optional = true, .needs_header = true};
  const Column message{.name = "message",
                       .words = {encrypting ? "plaintext" : "ciphertext"},
                       .last_resort = encrypting ? "ciphertext" : "plaintext"};
  return {{message, aad, info}, {}, {encoding == Encoding::hex ? is_hex : is_base64_value}};
}

std::size_t count_different(std::string_view text) {
  std::bitset<256> seen;
  for (const unsigned char c : text) seen.set(c);
  return seen.count();
}

/// A plaintext may be any bytes, so its text cannot show its spelling.
std::string_view decode_plain(std::string_view cell, std::optional<Encoding> encoding,
                              WipedBytes& bytes) {
  if (encoding) {
    if (read_encoded(cell, *encoding, bytes)) return "";
    return encoding == Encoding::hex ? "not pairs of hex digits" : "not base64";
  }
  // Base64 of one repeated byte, such as d3d3, has at most four different digits.
  if (looks_like_hex(cell) && count_different(cell) > 4) {
    return "this may be hex or base64; say which with --encoding";
  }
  return read_base64(cell, bytes) ? ""
                                  : "not base64 with padding; --encoding takes other spellings";
}

/// The first message that shows its spelling settles `encoding`, unless an option has.
std::string_view decode_sealed(std::string_view cell, std::optional<Encoding>& encoding,
                               WipedBytes& bytes) {
  if (encoding == Encoding::hex) {
    return read_encoded(cell, Encoding::hex, bytes)
               ? ""
               : "not pairs of hex digits, and this input is in hex; see --encoding";
  }
  const Encoding own = looks_like_hex(cell) ? Encoding::hex : Encoding::base64;
  if (encoding && own == Encoding::hex) return "hex, but this input is in base64; see --encoding";
  const std::string_view fault = decode_plain(cell, own, bytes);
  if (fault.empty() && cell.size() >= telling_digits) encoding = own;
  return fault;
}

/// An info starts with a byte that tells an empty one from none.
std::string_view decode_cell(bool encrypting, TableReader& table, std::size_t column,
                             WipedBytes& bytes) {
  const std::string_view cell = table[column];
  if (column == info_column && !cell.empty()) bytes.push_back(0);
  if (cell.empty() || cell == "-") return "";
  std::optional<Encoding>& encoding = table.context.encoding;
  if (encrypting) return decode_plain(cell, encoding, bytes);
  if (column == message_column) return decode_sealed(cell, encoding, bytes);
  return decode_plain(cell, encoding.value_or(Encoding::base64), bytes);
}

std::vector<ecies::Info> own_infos(const ByteStrings& cells) {
  std::vector<ecies::Info> infos(cells.size());
  for (std::size_t i = 0; i < infos.size(); ++i) {
    if (!cells[i].empty()) infos[i] = cells[i].subspan(1);
  }
  return infos;
}

/// What an Encryptor and a Decryptor have in common.
struct Crypt {
  std::function<ecies::Messages(const Engine&, const ByteStrings&, const ByteStrings&,
                                std::span<const ecies::Info>)>
      run;
  bool takes_aad = false;
  bool takes_info = false;
  std::optional<std::size_t> overhead{};  ///< Only for encrypting.
};

/// A plaintext fails if its message would not fit on a line, with the other cells.
std::string_view check_item(const Crypt& crypt, Encoding output,
                            std::span<const std::size_t> sizes) {
  if (!crypt.takes_aad && sizes[aad_column] != 0) return "this format has no AAD";
  if (!crypt.takes_info && sizes[info_column] > 1) return "this format has no info";
  if (!crypt.overhead) return "";
  std::size_t line = 0;
  for (const std::size_t size :
       {sizes[message_column] + *crypt.overhead, sizes[aad_column], sizes[info_column]}) {
    if (size != 0) line += 1 + (output == Encoding::hex ? 2 * size : base64_size(size));
  }
  return line > 1 + max_message_line_bytes ? "encrypted, the line would be longer than 64 MiB" : "";
}

Exit stream_messages(const EciesRequest& request, const Curve& curve, const Crypt& crypt) {
  for (const ecies::KeySettings& key : request.keys.files()) check_input(request.file, key.file);
  const bool encrypting = crypt.overhead.has_value();
  const auto handler = [&](const Engine& engine, Parts& parts) {
    const ByteColumns items(parts, std::bind_front(decode_cell, encrypting),
                            std::bind_front(check_item, std::cref(crypt), request.output));
    const std::vector<ByteStrings> columns = items.columns();
    const auto loaded = Clock::now();
    const ecies::Messages results = crypt.run(engine, columns[message_column], columns[aad_column],
                                              own_infos(columns[info_column]));
    const auto arithmetic = Clock::now() - loaded;
    items.print(parts, [&, text = WipedText()](std::size_t item, std::uint64_t line,
                                               Printer& printer) mutable {
      if (!results.ok(item)) return printer.add_failure(line, ecies::decryption_failed);
      text.clear();
      text.reserve(256);  // Only text on the heap is wiped.
      append_encoded(results[item], request.output, text);
      printer.add(text);
    });
    return arithmetic;
  };
  TableReader table(message_layout(encrypting, request.input), max_message_line_bytes);
  table.context.encoding = request.input;
  return stream_table(Engine(request.engine), request.file, table,
                      {message_bytes, 8 * curve.field_bytes()}, handler)
      .exit;
}

Exit run_encrypt(const EciesRequest& request) {
  const std::vector<ecies::KeySettings> files = request.keys.files();
  if (files.empty()) throw Error("--to is required; see --help");
  const ecies::PublicKey recipient = read_public_key(files.front(), request.kind);
  const ecies::Encryptor encryptor(recipient.scheme, recipient.curve, recipient.point);
  return stream_messages(request, recipient.curve,
                         {std::bind_front(&ecies::Encryptor::encrypt, &encryptor),
                          encryptor.takes_aad(), encryptor.takes_info(), encryptor.overhead()});
}

Exit run_decrypt(const EciesRequest& request) {
  const std::vector<ecies::Key> keys = ecies::read_keys(request.keys.files());
  const ecies::Decryptor decryptor(keys);
  return stream_messages(request, keys.front().secret.curve(),
                         {std::bind_front(&ecies::Decryptor::decrypt, &decryptor),
                          decryptor.takes_aad(), decryptor.takes_info()});
}

Encoding read_encoding(const std::string& text) {
  return static_cast<Encoding>(read_choice(text, {encoding_names.begin(), encoding_names.end()}));
}

void add_message_options(Command& command, EciesRequest& request, const std::string& usual) {
  command
      .value("--encoding", "E", "Of the input: base64, base64url or hex (default: " + usual + ")",
             [&request](const std::string& text) { request.input = read_encoding(text); })
      .value("--output-encoding", "E", "The same for the output (default: base64)",
             [&request](const std::string& text) { request.output = read_encoding(text); })
      .text("FILE", "PATH", "One item a line; standard input if absent or -", request.file);
}

}  // namespace

void add_ecies_commands(Command parent) {
  // One command runs, so both may fill the same request.
  const auto request = std::make_shared<EciesRequest>();
  const auto use = [request](const auto& setting, const std::string& text) {
    request->keys.add(setting, text);
  };
  Command encrypt = parent.add(
      "encrypt", "Encrypt messages to a public key (HPKE, ECIES)",
      "A line holds, in base64, a plaintext (- if it is empty), then any AAD.\n"
      "Example:\n  printf hello | base64 | modlane encrypt --format hpke --to key.pub > sealed");
  add_settings(encrypt, ecies::key_settings(), use);
  add_message_options(encrypt, *request, "base64");
  encrypt
      .value("--to", "FILE", "The recipient's public key: PEM, DER, JWK, hex or a Tink keyset",
             [request](const std::string& path) {
               request->keys.add_file(path);
               request->kind = ecies::KeyKind::public_key;
             })
      .exclude("--to", "--key")
      .engine(request->engine)
      .run_with_key([request] { return run_encrypt(*request); });

  Command decrypt =
      parent.add("decrypt", "Decrypt messages (HPKE, ECIES)",
                 "A line holds, in base64 or hex, a message, then any AAD.\n"
                 "Repeat --key for several keys, newest first.\n"
                 "Example:\n  modlane decrypt --format hpke --key key.pem sealed | base64 -d");
  add_key_options(decrypt, use);
  add_message_options(decrypt, *request, "as its first message");
  decrypt.require("--key").engine(request->engine).run_with_key([request] {
    return run_decrypt(*request);
  });
}

}  // namespace modlane::cli
