// The columns and the library call of each command on a curve.
#include <sys/stat.h>

#include "curves/guards.hpp"
#include "curves/hex_table.hpp"
#include "curves/requests.hpp"
#include "modlane/files.hpp"
#include "output.hpp"
#include "stream.hpp"

namespace modlane::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Cells = std::vector<ByteStrings>;
using Compute = std::function<CurveResults(const Engine&, const Cells&)>;
using Print = void (*)(const CurveResults&, std::size_t item, std::uint64_t line, Printer&);

/// Views of the cells, a result, and the library's numbers on the way to it.
constexpr std::size_t item_bytes = 2048;

void print_hex(const CurveResults& results, std::size_t item, std::uint64_t line,
               Printer& printer) {
  if (results.status(item) != CurveStatus::ok) {
    return printer.add_failure(line, describe(results.status(item)));
  }
  std::string text;
  append_hex(results[item], text);
  printer.add(text);
}

/// An invalid signature counts as failed, so that a script cannot take it for success.
void print_verdict(const CurveResults& results, std::size_t item, std::uint64_t line,
                   Printer& printer) {
  const CurveStatus status = results.status(item);
  if (status == CurveStatus::ok) return printer.add("valid");
  if (status != CurveStatus::wrong_signature && status != CurveStatus::bad_signature_encoding) {
    return printer.add_failure(line, describe(status));
  }
  printer.add("invalid");
  printer.complain(line, describe(status));
}

Exit stream_hex(const CurveRequest& request, std::vector<HexColumn> columns, const Compute& compute,
                Print print = print_hex) {
  check_input(request.file, request.key);
  const Engine engine(request.engine);
  // Misuse is refused before any input is read.
  compute(engine, Cells(columns.size(), std::span<const Bytes>()));
  const auto handler = [&, table = HexTable(std::move(columns))](const Engine& own, Block& block,
                                                                 Printer& printer) mutable {
    table.load(block);
    const Clock::time_point loaded = Clock::now();
    const CurveResults results = compute(own, table.columns());
    const Handled handled{Clock::now() - loaded, table.past_header()};
    table.wipe();
    for (std::size_t i = 0, item = 0; i < block.lines.size(); ++i) {
      if (table.failures()[i].empty()) {
        print(results, item++, block.lines[i].number, printer);
      } else {
        printer.add_failure(block.lines[i].number, table.failures()[i]);
      }
    }
    return handled;
  };
  return stream_lines(engine, request.file, item_bytes, handler);
}

PrivateKey read_key(const CurveRequest& request) {
  return PrivateKey::read(*request.key, request.curve);
}

SignatureForm signature_form(const CurveRequest& request) {
  return request.raw ? SignatureForm::raw : SignatureForm::der;
}

std::string public_line(const CurveRequest& request, const PrivateKey& key) {
  const CurveResults point = multiply_base(Engine(request.engine), key.curve(), key.scalar(),
                                           request.form.value_or(PointForm::uncompressed));
  std::string text;
  append_hex(point[0], text);
  return text + "\n";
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

Exit run_ecdh(const CurveRequest& request) {
  const PointForm form = request.form.value_or(PointForm::x);
  if (request.key) {
    const PrivateKey key = read_key(request);
    return stream_hex(request, {{"point"}}, [&](const Engine& engine, const Cells& cells) {
      return multiply(engine, key.curve(), key.scalar(), cells[0], form);
    });
  }
  if (!request.curve) throw Error("--curve or --key is required; see --help");
  return stream_hex(request, {{"scalar", !request.curve->montgomery()}, {"point"}},
                    [&](const Engine& engine, const Cells& cells) {
                      return multiply(engine, *request.curve, cells[0], cells[1], form);
                    });
}

Exit run_sign(const CurveRequest& request) {
  const PrivateKey key = read_key(request);
  const SignOptions options{signature_form(request), request.low_s};
  return stream_hex(request, {{"digest"}}, [&](const Engine& engine, const Cells& cells) {
    return sign(engine, key.curve(), key.scalar(), cells[0], options);
  });
}

Exit run_verify(const CurveRequest& request) {
  const auto compute = [&](const Engine& engine, const Cells& cells) {
    return verify(engine, *request.curve, cells[0], cells[1], cells[2], signature_form(request));
  };
  return stream_hex(request, {{"point"}, {"digest"}, {"signature"}}, compute, print_verdict);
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

}  // namespace modlane::cli
