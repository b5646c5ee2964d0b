#include "apps/dlog/point_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <set>
#include <utility>

#include "modlane/support/base64.hpp"
#include "modlane/support/checkpoint.hpp"
#include "modlane/support/descriptor.hpp"

namespace modlane::dlog {
namespace {

constexpr std::string_view magic = "modlane dlog ";
constexpr std::string_view version_line = "modlane dlog 2";
constexpr std::size_t job_digits = 64;
constexpr std::size_t tag_digits = 16;
constexpr std::size_t points_at = 2 * (tag_digits + 1);
constexpr std::string_view dropped = "-";
// While a job runs, less waste than this is not worth a new file.
constexpr std::uint64_t least_waste = 1 << 20;

std::string tag(std::string_view text) { return digest(text).substr(0, tag_digits); }

std::string search_of(const std::string& line) { return line.substr(tag_digits + 1, tag_digits); }
std::string_view record_of(const std::string& line) {
  return std::string_view(line).substr(points_at);
}

bool sound(const std::string& job, const std::string& line) {
  return line.size() > points_at && line.starts_with(tag(job + line.substr(tag_digits)));
}

// A pipe or a device could hold the run up for ever.
void require_regular(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (exists(status) && !is_regular_file(status))
    throw Error(in_quotes(path) + " is not a regular file");
}

int open_to_add(const std::string& path, int create) {
  require_regular(path);
  return ::open(path.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | create, 0600);
}

// Locks the file and returns its path, so that a reader can be made only once the lock is held.
std::string claim(const std::string& path, int descriptor) {
  if (is_open_as(path, STDOUT_FILENO) || is_open_as(path, STDERR_FILENO)) {
    throw Error("the checkpoint cannot also be the output");
  }
  // A merge may have put another file in its place since it was opened.
  if (try_lock(descriptor) && is_open_as(path, descriptor)) return path;
  throw Error(fmt::format("the checkpoint {} is in use by another run", in_quotes(path)));
}

std::string header_of(const std::string& job) {
  return fmt::format("{}\njob {}\n", version_line, job);
}

void require_job(const PointReader& reader, const std::string& job) {
  if (!reader.job().empty() && reader.job() != job) {
    throw Error(
        fmt::format("{} is a checkpoint of another instance; name another file", reader.name()));
  }
}

// Reads the files' headers, so that a merge refuses them before it writes anything.
std::string common_job(const std::vector<std::string>& files) {
  std::string job;
  std::string first;
  for (const std::string& path : files) {
    const PointReader reader(path);
    if (job.empty()) {
      job = reader.job();
      first = reader.name();
    } else if (!reader.job().empty() && reader.job() != job) {
      throw Error(
          fmt::format("{} and {} are checkpoints of different instances", first, reader.name()));
    }
  }
  if (job.empty()) throw Error("there is nothing to merge: the files are empty");
  return job;
}

// Gives a new file the mode of an old one.
void copy_mode(int from, int to) {
  if (struct stat status{}; ::fstat(from, &status) == 0) ::fchmod(to, status.st_mode);
}

}  // namespace

void LineIndex::note(std::uint64_t offset, const std::string& line) {
  all_bytes_ += line.size();
  Lines& lines = searches_[search_of(line)];
  if (record_of(line) == dropped) {
    live_bytes_ -= lines.bytes;
    searches_.erase(search_of(line));
  } else if (lines.offsets.emplace(line.substr(0, tag_digits), offset).second) {
    lines.bytes += line.size();
    live_bytes_ += line.size();
  }
}

std::vector<std::uint64_t> LineIndex::offsets() const {
  std::vector<std::uint64_t> all;
  for (const auto& [search, lines] : searches_) {
    for (const auto& [sum, offset] : lines.offsets) all.push_back(offset);
  }
  std::ranges::sort(all);
  return all;
}

std::vector<std::uint64_t> LineIndex::offsets(const std::string& search) const {
  std::vector<std::uint64_t> all;
  if (const auto found = searches_.find(search); found != searches_.end()) {
    for (const auto& [sum, offset] : found->second.offsets) all.push_back(offset);
  }
  std::ranges::sort(all);
  return all;
}

std::vector<std::string> LineIndex::searches() const {
  std::vector<std::string> all;
  all.reserve(searches_.size());
  for (const auto& [search, lines] : searches_) all.push_back(search);
  return all;
}

PointReader::PointReader(const std::string& path) : name_(in_quotes(path)) {
  require_regular(path);
  file_.open(path, std::ios::binary);
  if (!file_) checkpoint_failed(errno, "read", name_);
  // This reads two lines, but not far into a file of another kind.
  std::string head;
  int ends = 0;
  for (char c = 0; ends < 2 && head.size() < 128 && file_.get(c); ends += c == '\n' ? 1 : 0) {
    if (c != '\r') head += c;
  }
  const std::size_t mark = head.starts_with("\xef\xbb\xbf") ? 3 : 0;
  head.erase(0, mark);
  if (head.starts_with(std::string(magic) + '1')) {
    old_version_at_ = mark + magic.size();
    head[magic.size()] = version_line.back();
  }
  const std::string start = std::string(version_line) + "\njob ";
  if (!head.starts_with(start) && !start.starts_with(head)) {
    const char* what = head.starts_with(magic) ? "is a checkpoint of another version of modlane"
                                               : "is not a checkpoint of dlog";
    throw Error(fmt::format("{} {}; name another file", name_, what));
  }
  if (ends < 2 && head.size() <= start.size() + job_digits) return;
  if (head.size() != start.size() + job_digits + 1) {
    throw Error(fmt::format("the second line of the checkpoint {} is damaged", name_));
  }
  job_ = head.substr(start.size(), job_digits);
}

bool PointReader::next(std::string& line) {
  const bool got = static_cast<bool>(std::getline(file_, line));
  if (file_.bad()) checkpoint_failed(errno, "read", name_);
  line.erase(line.find_last_not_of(" \t\r") + 1);
  return got;
}

std::uint64_t PointReader::scan(const std::function<void(std::uint64_t, const std::string&)>& use,
                                const Notify& warn) {
  if (job_.empty()) return 0;
  std::uint64_t offset = file_.tellg();
  std::uint64_t damaged = 0;
  for (std::string line; next(line); offset = file_.tellg()) {
    const bool unended = file_.eof();
    file_.clear();
    if (sound(job_, line)) {
      use(offset, line);
    } else if (unended) {
      break;
    } else if (!line.empty()) {
      ++damaged;
    }
  }
  if (damaged != 0 && warn)
    warn(fmt::format("passing over {} damaged line(s) of {}", damaged, name_));
  return offset;
}

std::string PointReader::line_at(std::uint64_t offset) {
  file_.clear();
  file_.seekg(static_cast<std::streamoff>(offset));
  std::string line;
  next(line);
  if (sound(job_, line)) return line;
  throw Error(fmt::format("the checkpoint {} has changed since it was opened", name_));
}

class PointFile::State {
 public:
  State(const std::string& path, std::string job, Notify warn)
      : job_(std::move(job)),
        warn_(std::move(warn)),
        descriptor_(std::in_place, open_to_add(path, O_CREAT),
                    "cannot write the checkpoint " + in_quotes(path)),
        reader_(claim(path, descriptor_->get())),
        name_(reader_.name()),
        path_(std::filesystem::canonical(path)) {
    require_job(reader_, job_);
    const std::uint64_t size = reader_.scan(
        [&](std::uint64_t offset, const std::string& line) { index_.note(offset, line); }, warn_);
    if (::ftruncate(descriptor_->get(), static_cast<off_t>(size)) != 0) {
      checkpoint_failed(errno, "write", name_);
    }
    if (size != 0) {
      if (const auto offset = reader_.old_version_at()) raise_version(*offset);
      return;
    }
    if (const int cause = write_all(descriptor_->get(), header_of(job_))) {
      checkpoint_failed(cause, "write", name_);
    }
    sync_folder_of(path);
    reader_ = PointReader(path);
  }

  void add(std::string_view search, std::string_view bytes) {
    WipedText record;
    append_base64({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()}, record);
    add_line(use_tag(search), record);
  }

  void read(std::string_view search, const std::function<void(std::string_view)>& use) {
    for (const std::uint64_t offset : index_.offsets(use_tag(search))) {
      const std::string line = reader_.line_at(offset);
      WipedBytes bytes;
      if (!read_base64(record_of(line), bytes))
        throw Error("a record of " + name_ + " is not base64");
      use({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
  }

  void drop_unused() {
    for (const std::string& search : index_.searches()) {
      if (!used_.contains(search)) drop(search);
    }
  }

  void drop(const std::string& search) {
    std::erase_if(waiting_, [&](const std::string& line) { return search_of(line) == search; });
    if (index_.offsets(search).empty()) return;
    add_line(search, dropped);
    if (index_.dead_bytes() >= least_waste) compact();
  }

  // Replaces the file by its live lines, if those are under half of it. A failure changes nothing.
  void compact() {
    if (!waiting_.empty() ||
        index_.dead_bytes() <= std::max(index_.live_bytes(), 2 * dead_at_failure_))
      return;
    LineIndex index;
    std::optional<Descriptor> copy;
    const auto fill = [&](int descriptor) {
      // The new file is locked before it has the name.
      copy.emplace(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "cannot copy the checkpoint");
      ::fcntl(descriptor, F_SETFL, O_APPEND);
      try_lock(descriptor);
      copy_mode(descriptor_->get(), descriptor);
      std::uint64_t size = 0;
      const auto write = [&](const std::string& text) {
        if (const int cause = write_all(descriptor, text)) checkpoint_failed(cause, "write", name_);
        size += text.size();
      };
      write(header_of(job_));
      for (const std::uint64_t offset : index_.offsets()) {
        const std::string line = reader_.line_at(offset);
        index.note(size, line);
        write(line + "\n");
      }
    };
    dead_at_failure_ = index_.dead_bytes();
    try {
      if (!is_open_as(path_, descriptor_->get()) || replace_file(path_, {}, fill) != 0) return;
    } catch (const std::system_error&) {
      return;
    }
    descriptor_.emplace(copy->release(), "");
    reader_ = PointReader(path_);
    index_ = std::move(index);
    dead_at_failure_ = 0;
  }

  // Writes the lines that wait, and returns errno or 0.
  int write_waiting(bool sync) {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      if (const int cause = append(waiting_.front())) return cause;
    }
    if (!sync) return 0;
    const Clock::time_point start = Clock::now();
    const int cause = ::fdatasync(descriptor_->get()) == 0 ? 0 : errno;
    next_sync_ = start + 50 * (Clock::now() - start);
    return cause;
  }

  // Of several failures in a row, only the first gets a warning.
  bool write_or_warn(bool sync) {
    const int cause = write_waiting(sync);
    const bool was_failing = std::exchange(failing_, cause != 0);
    if (failing_ && !was_failing && warn_) {
      warn_(fmt::format("cannot write the checkpoint {}: {}; the work goes on", name_,
                        std::generic_category().message(cause)));
    }
    return !failing_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A version 1 file has only lines that version 2 has too.
  void raise_version(std::size_t offset) const {
    const Descriptor file(::open(path_.c_str(), O_WRONLY | O_CLOEXEC),
                          "cannot write the checkpoint " + name_);
    if (::pwrite(file.get(), &version_line.back(), 1, static_cast<off_t>(offset)) != 1) {
      checkpoint_failed(errno, "write", name_);
    }
  }

  const std::string& use_tag(std::string_view search) { return *used_.insert(tag(search)).first; }

  void add_line(const std::string& search, std::string_view record) {
    const std::string rest = fmt::format(" {} {}", search, record);
    waiting_.push_back(tag(job_ + rest) + rest);
    // The syncs take at most a fiftieth of the time. Only a power cut loses what is not yet synced.
    write_or_warn(Clock::now() >= next_sync_);
  }

  // Returns 0, or returns errno and leaves the file as it was.
  int append(const std::string& line) {
    // The last line may be whole but for its end, or torn by a write that could not be taken back.
    const off_t size = ::lseek(descriptor_->get(), 0, SEEK_END);
    char last = 0;
    const bool ended = ::pread(descriptor_->get(), &last, 1, size - 1) == 1 && last == '\n';
    const int cause = write_all(descriptor_->get(), (ended ? "" : "\n") + line + "\n");
    if (cause == 0) {
      index_.note(size + (ended ? 0 : 1), line);
    } else {
      std::ignore = ::ftruncate(descriptor_->get(), size);
    }
    return cause;
  }

  std::string job_;
  Notify warn_;
  std::optional<Descriptor> descriptor_;
  PointReader reader_;
  std::string name_;
  std::filesystem::path path_;
  LineIndex index_;
  std::set<std::string> used_;         // The searches that this run has read or added to.
  std::uint64_t dead_at_failure_ = 0;  // The next try waits for twice as much.
  std::deque<std::string> waiting_;
  Clock::time_point next_sync_;
  bool failing_ = false;
};

PointFile::PointFile(const std::string& path, std::string_view job, Notify warn) {
  if (job.empty()) throw Error("a checkpoint needs at least one valid instance");
  state_ = std::make_unique<State>(path, digest(job), std::move(warn));
}

PointFile::~PointFile() { state_->write_waiting(true); }

void PointFile::add(std::string_view search, std::string_view bytes) { state_->add(search, bytes); }

void PointFile::read(std::string_view search, const std::function<void(std::string_view)>& use) {
  state_->read(search, use);
}

bool PointFile::drop(std::string_view search) {
  state_->drop(tag(search));
  return true;
}

void PointFile::drop_unused() { state_->drop_unused(); }

bool PointFile::flush() {
  if (!state_->write_or_warn(true)) return false;
  state_->compact();
  return true;
}

void merge_point_files(const std::string& out, std::vector<std::string> files, const Notify& warn) {
  const std::string job = common_job(files);
  const std::string name = in_quotes(out);
  // A symbolic link stays, and its target is replaced.
  std::error_code error;
  const std::filesystem::path path = std::filesystem::weakly_canonical(out, error);
  if (error) checkpoint_failed(error.value(), "write", name);
  std::optional<Descriptor> old;
  if (exists(path)) {
    old.emplace(open_to_add(out, 0), "cannot write the checkpoint " + name);
    files.insert(files.begin(), claim(out, old->get()));
  }
  const auto fill = [&](int descriptor) {
    if (old) copy_mode(old->get(), descriptor);
    const auto write = [&](const std::string& text) {
      if (const int cause = write_all(descriptor, text)) checkpoint_failed(cause, "write", name);
    };
    write(header_of(job));
    std::set<std::string> written;  // Each line's sum and search.
    for (const std::string& file : files) {
      PointReader reader(file);
      require_job(reader, job);
      LineIndex index;
      reader.scan([&](std::uint64_t offset, const std::string& line) { index.note(offset, line); },
                  warn);
      for (const std::uint64_t offset : index.offsets()) {
        const std::string line = reader.line_at(offset);
        if (written.insert(line.substr(0, points_at)).second) write(line + "\n");
      }
    }
  };
  const int cause = old ? replace_file(path, {}, fill) : create_file(path, {}, fill);
  if (cause != 0) checkpoint_failed(cause, "write", name);
}

}  // namespace modlane::dlog
