#include "apps/service/microhttpd.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <gmp.h>

#include "modlane/status.hpp"

namespace modlane::service {
namespace {

struct GmpAllocator {
  GmpAllocator() { mp_get_memory_functions(&allocate, &reallocate, &release); }
  void install() const { mp_set_memory_functions(allocate, reallocate, release); }

  void* (*allocate)(std::size_t) = nullptr;
  void* (*reallocate)(void*, std::size_t, std::size_t) = nullptr;
  void (*release)(void*, std::size_t) = nullptr;
};

[[noreturn]] void cannot_load() {
  throw Error(
      fmt::format("the service needs libmicrohttpd ({}); on Debian and Ubuntu, run: sudo apt-get "
                  "install libmicrohttpd12",
                  ::dlerror()));  // NOLINT(concurrency-mt-unsafe): each thread has its own.
}

struct Library {
  // As it is loaded, Debian's GnuTLS replaces GMP's allocator. Only TLS needs that, so the
  // program's own is put back.
  Library() {
    const GmpAllocator programs;
    handle = ::dlopen("libmicrohttpd.so.12", RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) cannot_load();
    wiping = GmpAllocator();
    programs.install();
    find(functions.add_response_header, "MHD_add_response_header");
    find(functions.create_response_from_buffer, "MHD_create_response_from_buffer");
    find(functions.destroy_response, "MHD_destroy_response");
    find(functions.get_connection_info, "MHD_get_connection_info");
    find(functions.get_daemon_info, "MHD_get_daemon_info");
    find(functions.get_timeout, "MHD_get_timeout");
    find(functions.lookup_connection_value, "MHD_lookup_connection_value");
    find(functions.queue_response, "MHD_queue_response");
    find(functions.quiesce_daemon, "MHD_quiesce_daemon");
    find(functions.resume_connection, "MHD_resume_connection");
    find(functions.run, "MHD_run");
    find(functions.start_daemon, "MHD_start_daemon");
    find(functions.stop_daemon, "MHD_stop_daemon");
    find(functions.suspend_connection, "MHD_suspend_connection");
  }

  template <class Function>
  void find(Function& function, const char* name) const {
    function = reinterpret_cast<Function>(::dlsym(handle, name));
    if (function == nullptr) cannot_load();
  }

  void* handle = nullptr;
  Microhttpd functions{};
  GmpAllocator wiping;
};

const Library& library() {
  static const Library loaded;
  return loaded;
}

}  // namespace

const Microhttpd& microhttpd() { return library().functions; }

const Gnutls& gnutls() {
  static const Gnutls loaded = [] {
    const Library& from = library();
    Gnutls found{};
    from.find(found.certificate_allocate_credentials, "gnutls_certificate_allocate_credentials");
    from.find(found.certificate_free_credentials, "gnutls_certificate_free_credentials");
    from.find(found.certificate_set_x509_key_mem, "gnutls_certificate_set_x509_key_mem");
    from.find(found.credentials_set, "gnutls_credentials_set");
    from.wiping.install();
    return found;
  }();
  return loaded;
}

}  // namespace modlane::service
