// Where C meets C++: exceptions become statuses, and plain structs become operands.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "modlane/engine.hpp"
#include "modlane/modlane.h"

struct modlane_engine {
  modlane::Engine engine;
};

struct modlane_batch {
  modlane::Batch batch;
};

namespace modlane::c {

/// Runs `work`, whose exception becomes a status and this thread's last error.
modlane_status guard(modlane_status (*work)(const void*), const void* context) noexcept;

template <class Work>
modlane_status guard(const Work& work) noexcept {
  return guard([](const void* context) { return (*static_cast<const Work*>(context))(); }, &work);
}

/// Throws Error for a null pointer.
template <class T>
T* need(T* pointer) {
  if (pointer == nullptr) throw Error("a pointer is null");
  return pointer;
}

/// Gives the caller a new handle to what `make` returns.
template <class Handle, class Make>
modlane_status create(Handle** handle, const Make& make) {
  return guard([&] {
    *need(handle) = nullptr;
    *handle = new Handle{make()};
    return MODLANE_OK;
  });
}

/// count * size, which must fit in memory, behind a pointer that may be null only if that is 0.
std::size_t extent(const void* data, std::size_t count, std::size_t size);

/// The caller's array, checked by extent().
template <class T>
std::span<T> entries(T* data, std::size_t count) {
  return {data, extent(static_cast<const void*>(data), count, 1)};
}

/// Both throw Error unless there is one number, or one for each of `items`.
Operand operand(const modlane_numbers& numbers, std::size_t items);
std::vector<Integer> integers(const modlane_numbers& numbers, std::size_t items);

/// The items of a call with two operands, of which one may be shared.
inline std::size_t items_of(std::size_t a, std::size_t b) { return a == 1 ? b : a; }

/// Throws Error if no operand has the results' count.
template <class... Numbers>
void require_count(const modlane_results& out, const Numbers&... operands) {
  if (((operands.count != out.count) && ...)) {
    throw Error("the results must have the count of the operands");
  }
}

Destination destination(const modlane_results& out);
/// Both throw Error if the value does not fit. The second pads it with zeros.
void require_room(std::span<const Limb> value, const modlane_results& out);
void store(std::span<const Limb> value, const modlane_results& out, std::size_t item);

/// Runs `read`, and puts the name of the argument before the cause of its Error.
template <class Read>
auto naming(std::string_view what, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(std::string(what) + ": " + error.what());
  }
}

/// The place of the text among the names, of which null is the first.
std::size_t choose(const char* what, const char* text, const std::vector<std::string_view>& names);

modlane_status translate(Status status);
/// For a cause in words, which is empty if there is none.
modlane_status translate(std::string_view failure, modlane_status otherwise);

/// Fills `statuses`, unless it is null, and gives the call's own. `cause_of` may have better words
/// for the first failure than its status has.
modlane_status report(std::size_t items, modlane_status* statuses,
                      const std::function<modlane_status(std::size_t)>& status_of,
                      const std::function<std::string_view(std::size_t)>& cause_of = {});
modlane_status report(const Results& results, modlane_status* statuses);
/// The same for the one result of all items, whose message names none of them.
modlane_status report_total(const Results& total, modlane_status* status);

}  // namespace modlane::c
