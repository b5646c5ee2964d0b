// A back end that passes everything on to another, and lets a test watch or interfere.
#pragma once

#include <functional>

#include "kernels/backend.hpp"

namespace modlane::test {

class Proxy final : public kernels::Backend {
 public:
  explicit Proxy(const Backend& inner) : Backend(inner.capabilities()), inner_(inner) {}

  std::function<void(kernels::Layout&)> on_layout = [](kernels::Layout&) {};
  // Gets a copy of the code, which is then run.
  std::function<void(kernels::Code&, const kernels::Tile&)> on_run = [](auto&, auto&) {};
  kernels::WordKernel word_kernel = nullptr;  // With none, words take the usual path.

  [[nodiscard]] kernels::WordKernel words() const override { return word_kernel; }
  [[nodiscard]] std::string_view why_unusable() const override { return inner_.why_unusable(); }
  [[nodiscard]] unsigned workers(unsigned threads) const override {
    return inner_.workers(threads);
  }
  [[nodiscard]] std::unique_ptr<kernels::Store> make_store(const kernels::Layout& layout,
                                                           std::size_t packs, std::size_t entries,
                                                           bool cleared) const override {
    return inner_.make_store(layout, packs, entries, cleared);
  }
  [[nodiscard]] std::size_t shard_packs(const kernels::Layout& layout,
                                        std::size_t packs) const override {
    return inner_.shard_packs(layout, packs);
  }
  [[nodiscard]] kernels::CostRank cost_rank(const kernels::Request& request) const override {
    return inner_.cost_rank(request);
  }
  [[nodiscard]] kernels::Layout layout(const kernels::Request& request) const override {
    kernels::Layout result = inner_.layout(request);
    on_layout(result);
    return result;
  }
  [[nodiscard]] std::size_t best_packs(const kernels::Layout& layout,
                                       const kernels::Code& code) const override {
    return inner_.best_packs(layout, code);
  }
  [[nodiscard]] kernels::Rating rate(const kernels::Layout& layout) const override {
    return inner_.rate(layout);
  }
  [[nodiscard]] std::unique_ptr<const kernels::Executable> prepare(
      const kernels::Layout& layout, const kernels::Code& code) const override {
    return std::make_unique<const Watched>(*this, layout, code);
  }

 private:
  struct Watched final : kernels::Executable {
    Watched(const Proxy& of, kernels::Layout with, kernels::Code steps)
        : proxy(of), layout(std::move(with)), code(std::move(steps)) {}

    [[nodiscard]] std::size_t workspace_limbs(std::size_t packs) const override {
      return proxy.inner_.prepare(layout, code)->workspace_limbs(packs);
    }
    [[nodiscard]] kernels::Fault run(const kernels::Tile& tile) const override {
      kernels::Code copy = code;
      proxy.on_run(copy, tile);
      return proxy.inner_.prepare(layout, copy)->run(tile);
    }

    const Proxy& proxy;
    kernels::Layout layout;
    kernels::Code code;
  };

  const Backend& inner_;
};

}  // namespace modlane::test
