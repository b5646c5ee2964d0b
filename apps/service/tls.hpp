// A certificate chain and its key. libmicrohttpd cannot replace its own, so each connection is
// given the current ones through GnuTLS.
#pragma once

#include <memory>

#include "apps/service/microhttpd.hpp"
#include "modlane/service.hpp"

namespace modlane::service {

/// A connection must hold them for as long as it is open.
using Credentials = std::shared_ptr<gnutls_certificate_credentials_st>;

/// Throws Error if a file cannot be read, or the two do not belong together.
Credentials read_credentials(const Settings& settings);
/// Call this before the handshake.
void present(const Credentials& credentials, MHD_Connection* connection);
/// In place of libmicrohttpd's own certificate: it fails a handshake that was presented none.
gnutls_certificate_retrieve_function2 no_certificate;

}  // namespace modlane::service
