// encrypt and decrypt: lines of base64 to lines of base64. No cause of a failure repeats a cell.
#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

#include "base64.hpp"
#include "curves/guards.hpp"
#include "ecies/key_files.hpp"
#include "header.hpp"
#include "stream.hpp"

namespace modlane::cli {
namespace {

constexpr std::size_t max_message_line_bytes = std::size_t{64} << 20;
/// Views, keys, and the library's numbers on the way to them.
constexpr std::size_t message_bytes = 2048;

bool is_base64(std::string_view cell) {
  WipedBytes bytes;
  // So a title's first word, such as "Confidential", does not rule out a header below it.
  return cell.size() > 20 && read_base64(cell, bytes);
}

/// Holds one block of items at a time.
class MessageTable {
 public:
  /// A message fails if, `growth` bytes longer, it would not fit on a line.
  MessageTable(bool takes_aad, std::size_t growth) : takes_aad_(takes_aad), growth_(growth) {}

  /// Takes the next lines, and drops those that are no items.
  void load(Block& block) {
    bytes_ = WipedBytes();
    // A cell has fewer bytes than characters, so the views stay put.
    bytes_.reserve(block.text.size());
    messages.clear();
    aad.clear();
    failures.clear();
    for (const Line& line : block.lines) {
      row_.split(block[line]);
      if (!line.too_long && (row_.blank() || take_header(line))) continue;
      block.lines[failures.size()] = line;
      failures.push_back(line.too_long ? "the line is longer than 64 MiB" : read_item());
    }
    block.lines.resize(failures.size());
  }
  [[nodiscard]] bool past_header() const { return past_header_; }

  std::vector<Bytes> messages;  ///< Of the items that were read.
  std::vector<Bytes> aad;
  std::vector<std::string_view> failures;  ///< Per item; empty where it was read.

 private:
  /// None of these names is base64, so no item is taken for a header.
  bool take_header(const Line& line) {
    if (past_header_ || !row_.fault().empty()) return false;
    for (const char* name : {"message", "plaintext", "ciphertext"}) {
      const auto named = [&](std::string_view cell) {
        return cell.size() == std::strlen(name) && strncasecmp(cell.data(), name, cell.size()) == 0;
      };
      if (std::ranges::none_of(row_.cells(), named)) continue;
      std::vector<std::string> columns{name, "aad"};
      if (row_.count() == 1) columns.pop_back();
      Header header(columns);
      // Another column might be base64 too, and would be taken for the message or its AAD.
      if (!header.take(row_, line.number, is_base64)) {
        throw Error(fmt::format("line {}: a header names {} and perhaps aad, and nothing else",
                                line.number, name));
      }
      aad_first_ = header.order().front() != 0;
      return past_header_ = true;
    }
    past_header_ = is_base64(row_.cells().front()) || ++rows_before_header_ > 100;
    return false;
  }

  std::string_view read_item() {
    if (!row_.fault().empty()) return row_.fault();
    std::array<Bytes, 2> cells;
    for (std::size_t i = 0; i < std::min(row_.count(), cells.size()); ++i) {
      const std::size_t start = bytes_.size();
      if (row_.cells()[i] != "-" && !read_base64(row_.cells()[i], bytes_)) {
        return past_header_ ? "not base64 (the standard alphabet, with padding)"
                            : "not base64 (the standard alphabet, with padding): a title row?";
      }
      cells.at(i) = Bytes(bytes_).subspan(start);
    }
    if (row_.count() > 2) return "expected a message and perhaps AAD, but found more columns";
    if (aad_first_ && row_.count() < 2) return "expected AAD and a message, but found one column";
    if (aad_first_) std::swap(cells[0], cells[1]);
    if (!takes_aad_ && !cells[1].empty()) return "this format has no AAD";
    if (base64_size(cells[0].size() + growth_) + base64_size(cells[1].size()) +
            (cells[1].empty() ? 0 : 1) >
        max_message_line_bytes) {
      return "encrypted, the line would be longer than 64 MiB";
    }
    messages.push_back(cells[0]);
    aad.push_back(cells[1]);
    return {};
  }

  bool takes_aad_;
  std::size_t growth_;
  Row row_{3};
  WipedBytes bytes_;
  bool past_header_ = false;
  bool aad_first_ = false;
  unsigned rows_before_header_ = 0;
};

using Crypt = std::function<ecies::Messages(const Engine&, const ByteStrings&, const ByteStrings&)>;

Exit stream_messages(const EciesRequest& request, MessageTable blank, const Crypt& crypt) {
  check_input(request.file, request.key.file);
  const auto handler = [&, table = std::move(blank)](const Engine& engine, Block& block,
                                                     Printer& printer) mutable {
    table.load(block);
    const auto loaded = std::chrono::steady_clock::now();
    const ecies::Messages results = crypt(engine, table.messages, table.aad);
    const Handled handled{std::chrono::steady_clock::now() - loaded, table.past_header()};
    WipedText text;
    text.reserve(256);
    for (std::size_t i = 0, item = 0; i < block.lines.size(); ++i) {
      if (!table.failures[i].empty()) {
        printer.add_failure(block.lines[i].number, table.failures[i]);
        continue;
      }
      if (results.ok(item)) {
        text.clear();
        append_base64(results[item], text);
        printer.add(text);
      } else {
        printer.add_failure(block.lines[i].number, decryption_failed);
      }
      ++item;
    }
    return handled;
  };
  return stream_lines(Engine(request.engine), request.file, message_bytes, handler,
                      max_message_line_bytes);
}

}  // namespace

Exit run_encrypt(const EciesRequest& request) {
  const ecies::Encryptor encryptor = load_encryptor(request.key);
  return stream_messages(request, {encryptor.takes_aad(), encryptor.overhead()},
                         std::bind_front(&ecies::Encryptor::encrypt, &encryptor));
}

Exit run_decrypt(const EciesRequest& request) {
  const ecies::Decryptor decryptor = load_decryptor(request.key);
  return stream_messages(request, {decryptor.takes_aad(), 0},
                         std::bind_front(&ecies::Decryptor::decrypt, &decryptor));
}

}  // namespace modlane::cli
