#include "lists.hpp"
#include "modlane/ecies_keys.hpp"

struct modlane_encryptor {
  modlane::ecies::Encryptor encryptor;
};

struct modlane_decryptor {
  modlane::ecies::Decryptor decryptor;
};

using namespace modlane;
using namespace modlane::c;

namespace {

std::vector<ecies::KeySettings> key_files(std::span<const modlane_option> options) {
  const auto settings = ecies::key_settings();
  std::vector<std::string_view> names;
  names.reserve(settings.size());
  for (const auto& setting : settings) names.push_back(setting.name);
  ecies::KeyOptions keys;
  for (const modlane_option& option : options) {
    const auto& setting = settings[choose("an option's name", need(option.name), names)];
    naming(setting.name, [&] { keys.add(setting, need(option.value)); });
  }
  std::vector<ecies::KeySettings> files = keys.files();
  if (files.empty()) throw Error(R"(the option "key" is required)");
  return files;
}

std::vector<ecies::Info> infos(const modlane_list& info, std::size_t items) {
  const List list(info);
  const ByteStrings given = list.shared_if_one();
  std::vector<ecies::Info> each(given.shared() ? items : given.size());
  for (std::size_t item = 0; item < each.size(); ++item) each[item] = given[item];
  return each;
}

/// `convert` encrypts or decrypts, and `failure` is the status of an item that it fails.
template <class Convert>
modlane_status output_messages(const modlane_list& texts, const modlane_list& aad,
                               const modlane_list& info, modlane_status failure,
                               modlane_status* statuses, modlane_output** output,
                               const Convert& convert) {
  return guard([&] {
    *need(output) = nullptr;
    const List items(texts);
    const List associated(aad);
    const auto results = std::make_shared<const ecies::Messages>(
        convert(items.per_item(), aad.count == 0 ? Bytes() : associated.shared_if_one(),
                infos(info, texts.count)));
    auto made = output_of(results, [&](std::size_t item) { return results->ok(item); });
    const modlane_status verdict = report(results->size(), statuses, [&](std::size_t item) {
      return results->ok(item) ? MODLANE_OK : failure;
    });
    *output = made.release();
    return verdict;
  });
}

}  // namespace

modlane_status modlane_encryptor_new(const modlane_option* options, size_t count,
                                     modlane_encryptor** encryptor) {
  return create(encryptor, [&] {
    const std::vector<ecies::KeySettings> files = key_files(entries(options, count));
    if (files.size() != 1) throw Error("an encryptor takes one key");
    const ecies::PublicKey key = ecies::read_public_key(files[0]);
    return ecies::Encryptor(key.scheme, key.curve, key.point);
  });
}

void modlane_encryptor_free(modlane_encryptor* encryptor) { delete encryptor; }

modlane_status modlane_decryptor_new(const modlane_option* options, size_t count,
                                     modlane_decryptor** decryptor) {
  return create(decryptor, [&] {
    return ecies::Decryptor(ecies::read_keys(key_files(entries(options, count))));
  });
}

void modlane_decryptor_free(modlane_decryptor* decryptor) { delete decryptor; }

modlane_status modlane_encrypt(const modlane_engine* engine, const modlane_encryptor* encryptor,
                               modlane_list plaintexts, modlane_list aad, modlane_list info,
                               modlane_status* statuses, modlane_output** messages) {
  return output_messages(
      plaintexts, aad, info, MODLANE_NOT_ENCRYPTED, statuses, messages, [&](const auto&... lists) {
        return need(encryptor)->encryptor.encrypt(need(engine)->engine, lists...);
      });
}

modlane_status modlane_decrypt(const modlane_engine* engine, const modlane_decryptor* decryptor,
                               modlane_list messages, modlane_list aad, modlane_list info,
                               modlane_status* statuses, modlane_output** plaintexts) {
  return output_messages(
      messages, aad, info, MODLANE_NOT_DECRYPTED, statuses, plaintexts, [&](const auto&... lists) {
        return need(decryptor)->decryptor.decrypt(need(engine)->engine, lists...);
      });
}
