// Ctrl-C as a request to save and stop.
#pragma once

namespace modlane::cli {

/// From now on SIGINT, SIGTERM and SIGHUP only make interrupted() true, unless the parent has set
/// them to be ignored. Another one, over a second after the first, ends the process at once.
/// So does a standard output that no one reads any more, as a write to it would wait for ever.
void catch_interrupts();

/// Cheap, and safe on any thread. A LineReader that waits for input then reports its end.
bool interrupted();

/// Dies of the signal that was caught, so that a shell stops its script too. Destructors do not
/// run: erase the status line and save first.
[[noreturn]] void exit_interrupted();

}  // namespace modlane::cli
