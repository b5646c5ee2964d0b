// The service as a library, on a loopback port of its own. tests/cli covers the HTTP API.
#include "modlane/service.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <filesystem>

#include "modlane/files.hpp"
#include "modlane/support/base64.hpp"
#include "modlane/support/descriptor.hpp"
#include "tests/curves/strings.hpp"

namespace modlane::test {
namespace {

constexpr const char* bearer_token = "a-token-for-this-test";

// A folder with a key and a token, and the config that names them.
struct ServiceFiles {
  ServiceFiles() {
    REQUIRE(::mkdtemp(folder.data()) != nullptr);
    config = {{.port = 0, .token_file = folder + "/token"}, {{"one", {folder + "/key"}}}};
    key.save(folder + "/key");
    REQUIRE(create_secret_file(folder + "/token", bearer_token));
  }
  ServiceFiles(const ServiceFiles&) = delete;
  ServiceFiles& operator=(const ServiceFiles&) = delete;
  ~ServiceFiles() {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
  }

  // Connects to the server, and asks it to decrypt the bytes 1, 2, 3.
  void post(const service::Server& server, const Descriptor& client) const {
    const CurveResults point = multiply_base(Engine(), key.curve(), key.scalar());
    const auto sealed =
        ecies::Encryptor({}, key.curve(), point[0]).encrypt(Engine(), String{1, 2, 3});
    WipedText body = R"({"items":[{"ciphertext":")";
    append_base64(sealed[0], body);
    body += R"("}]})";
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(std::stoi(server.url().substr(server.url().rfind(':') + 1)));
    REQUIRE(::connect(client.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    std::string request =
        "POST /v1/keys/one/decrypt HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ";
    request.append(bearer_token).append("\r\nContent-Length: ").append(std::to_string(body.size()));
    REQUIRE(write_all(client.get(), request.append("\r\n\r\n").append(body)) == 0);
  }

  std::string folder = std::filesystem::temp_directory_path() / "modlane-XXXXXX";
  PrivateKey key = PrivateKey::generate(Curve("x25519"));
  service::Config config;
};

TEST_CASE_METHOD(ServiceFiles, "a server answers what it accepted before it drained", "[ecies]") {
  const Descriptor client(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  {
    service::Server server(config, {.threads = 1});
    CHECK_FALSE(server.reload(
        [&] { return service::Config{config.settings, {{"one", {folder + "/absent"}}}}; }));
    post(server, client);
    while (server.accepted() == 0) server.step();
    server.drain();
    while (!server.drained()) server.step();
  }
  std::string answer(1000, ' ');
  REQUIRE(::recv(client.get(), answer.data(), answer.size(), MSG_WAITALL) > 0);
  CHECK_THAT(answer, MODLANE_CONTAINS(R"({"results":[{"plaintext":"AQID"}]})"));
}

TEST_CASE_METHOD(ServiceFiles, "a server may end while a request waits", "[ecies]") {
  config.settings.delay_us = 10'000'000;
  const Descriptor client(::socket(AF_INET, SOCK_STREAM, 0), "socket");
  {
    service::Server server(config, {.threads = 1});
    post(server, client);
    while (server.accepted() == 0) server.step();
  }
  std::array<char, 1000> rest{};
  CHECK(::recv(client.get(), rest.data(), rest.size(), MSG_WAITALL) >= 0);
}

TEST_CASE_METHOD(ServiceFiles, "a server refuses a key's name that is not plain", "[ecies]") {
  config.keys.emplace("a\"b", config.keys.begin()->second);
  CHECK_REFUSED("a key's name", service::Server(config, {}));
}

}  // namespace
}  // namespace modlane::test
