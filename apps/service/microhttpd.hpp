// libmicrohttpd is loaded at run time, so that a program that never serves does without it and
// without GnuTLS.
#pragma once

#include <gnutls/abstract.h>
#include <microhttpd.h>

namespace modlane::service {

/// Each member is the library's function of that name with MHD_ before it.
struct Microhttpd {
  decltype(&MHD_add_response_header) add_response_header;
  decltype(&MHD_create_response_from_buffer) create_response_from_buffer;
  decltype(&MHD_destroy_response) destroy_response;
  decltype(&MHD_get_connection_info) get_connection_info;
  decltype(&MHD_get_daemon_info) get_daemon_info;
  decltype(&MHD_get_timeout) get_timeout;
  decltype(&MHD_lookup_connection_value) lookup_connection_value;
  decltype(&MHD_queue_response) queue_response;
  decltype(&MHD_quiesce_daemon) quiesce_daemon;
  decltype(&MHD_resume_connection) resume_connection;
  decltype(&MHD_run) run;
  decltype(&MHD_start_daemon) start_daemon;
  decltype(&MHD_stop_daemon) stop_daemon;
  decltype(&MHD_suspend_connection) suspend_connection;
};

/// Loads the library on first use, for good. Throws Error if it is not installed.
const Microhttpd& microhttpd();

/// The same for the GnuTLS that comes with it, with gnutls_ before each name.
struct Gnutls {
  decltype(&gnutls_certificate_allocate_credentials) certificate_allocate_credentials;
  decltype(&gnutls_certificate_free_credentials) certificate_free_credentials;
  decltype(&gnutls_certificate_set_x509_key_mem) certificate_set_x509_key_mem;
  decltype(&gnutls_credentials_set) credentials_set;
};

/// From its first use, GnuTLS wipes the numbers that GMP frees, as its private keys are among them.
const Gnutls& gnutls();

}  // namespace modlane::service
