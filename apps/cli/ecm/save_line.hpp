// GMP-ECM's save files: a line of "TAG=value;" fields for each curve.
#pragma once

#include <string>
#include <string_view>

#include "ecm/job.hpp"

namespace modlane::cli {

/// False for a blank line or a comment.
bool holds_residue(std::string_view line);

/// Sets the job's input, family, sigma, x and b1_done. Unless the job's family is Edwards's, it is
/// that of a line without PARAM. Throws Error with the cause.
void read_save_line(std::string_view line, EcmJob& job);

std::string save_line(ecm::Family family, const Integer& sigma, std::uint64_t b1, const Number& n,
                      const Integer& x);

}  // namespace modlane::cli
