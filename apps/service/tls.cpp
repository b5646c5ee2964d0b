#include "apps/service/tls.hpp"

#include "modlane/files.hpp"

namespace modlane::service {

Credentials read_credentials(const Settings& settings) {
  const Gnutls& library = gnutls();
  WipedText chain = read_secret_file(settings.tls_certificate, max_file_bytes);
  WipedText key = read_secret_file(settings.tls_key, max_file_bytes);
  gnutls_certificate_credentials_t made = nullptr;
  if (library.certificate_allocate_credentials(&made) < 0) throw std::bad_alloc();
  Credentials credentials(made, library.certificate_free_credentials);
  const auto datum = [](WipedText& text) {
    return gnutls_datum_t{reinterpret_cast<unsigned char*>(text.data()),
                          static_cast<unsigned>(text.size())};
  };
  const gnutls_datum_t chain_pem = datum(chain);
  const gnutls_datum_t key_pem = datum(key);
  if (library.certificate_set_x509_key_mem(made, &chain_pem, &key_pem, GNUTLS_X509_FMT_PEM) < 0) {
    throw Error(
        "cannot start TLS: expected a PEM certificate and its own PEM key, without a passphrase");
  }
  return credentials;
}

void present(const Credentials& credentials, MHD_Connection* connection) {
  void* const session =
      microhttpd().get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
  gnutls().credentials_set(static_cast<gnutls_session_t>(session), GNUTLS_CRD_CERTIFICATE,
                           credentials.get());
}

int no_certificate(gnutls_session_t /*session*/, const gnutls_datum_t* /*issuers*/,
                   int /*issuer_count*/, const gnutls_pk_algorithm_t* /*algorithms*/,
                   int /*algorithm_count*/, gnutls_pcert_st** /*chain*/, unsigned* /*length*/,
                   gnutls_privkey_t* /*key*/) {
  return -1;
}

}  // namespace modlane::service
