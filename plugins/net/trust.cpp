#include "trust.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pkcs12.h>

#include "samovar/execution.h"
#include "samovar/expr/digest.h"
#include "samovar/sdk/files.h"
#include "samovar/sdk/strings.h"
#include "samovar/site.h"
#include "wire_text.h"

namespace samovar {
namespace {

constexpr std::size_t largest_store = std::size_t{16} << 20;
constexpr std::string_view jks_mark = "\xFE\xED\xFE\xED";
constexpr std::string_view pem_mark = "-----BEGIN CERTIFICATE-----";

/// Reads the big-endian numbers and counted blocks of Java's key stores and of SSH's keys.
struct Cursor {
  std::string_view rest;
  std::string_view subject;

  std::string_view take(std::size_t size) {
    if (size > rest.size()) fail(ErrorKind::Io, "{} is cut short", subject);
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }
  std::size_t number(std::size_t size) {
    std::size_t value = 0;
    for (const char byte : take(size)) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }
  std::string_view block(std::size_t count_size) { return take(number(count_size)); }
};

std::string pem_of(std::string_view certificate) {
  constexpr std::size_t line_bytes = 48;
  std::string pem = std::string(pem_mark) + '\n';
  for (std::size_t at = 0; at < certificate.size(); at += line_bytes) {
    pem += base64(certificate.substr(at, line_bytes)) + '\n';
  }
  return pem + "-----END CERTIFICATE-----\n";
}

std::string pem_of_jks(Cursor store) {
  store.take(jks_mark.size());
  const bool names_types = store.number(4) > 1;
  std::string pem;
  for (std::size_t entries = store.number(4); entries > 0; --entries) {
    const bool has_key = store.number(4) == 1;
    store.block(2);  // the alias
    store.take(8);   // the date
    if (has_key) store.block(4);
    const std::size_t chain = has_key ? store.number(4) : 1;
    for (std::size_t place = 0; place < chain; ++place) {
      if (names_types) store.block(2);
      const std::string_view certificate = store.block(4);
      if (place == 0) pem += pem_of(certificate);  // Java trusts a key's own certificate, not its issuers
    }
  }
  return pem;
}

std::string pem_of_pkcs12(const std::string& bytes, const std::string& password) {
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  const std::unique_ptr<PKCS12, void (*)(PKCS12*)> store(d2i_PKCS12(nullptr, &start, static_cast<long>(bytes.size())),
                                                         PKCS12_free);
  STACK_OF(X509)* certificates = nullptr;
  if (store) PKCS12_parse(store.get(), password.c_str(), nullptr, nullptr, &certificates);
  std::string pem;
  for (int index = 0; index < sk_X509_num(certificates); ++index) {
    unsigned char* encoded = nullptr;
    const int size = i2d_X509(sk_X509_value(certificates, index), &encoded);
    if (size > 0) pem += pem_of({reinterpret_cast<const char*>(encoded), static_cast<std::size_t>(size)});
    OPENSSL_free(encoded);
  }
  sk_X509_pop_free(certificates, X509_free);
  ERR_clear_error();
  return pem;
}

/// As OpenSSH shows it.
std::string fingerprint_of(std::string_view key) {
  Digest digest(DigestKind::Sha256);
  digest.add(key);
  const std::string text = base64(digest.finish());
  return "SHA256:" + text.substr(0, text.find('='));
}

}

std::string read_trust_store(const std::string& name, const std::string& password, Context& context) {
  const std::string path = context.files().resolve(name);
  std::string bytes = context.files().read_all(path, largest_store);
  if (bytes.find(pem_mark) != std::string::npos) return bytes;
  std::string pem = bytes.starts_with(jks_mark) ? pem_of_jks({bytes, path}) : pem_of_pkcs12(bytes, password);
  if (pem.empty()) {
    fail(ErrorKind::Io, "the trust store {} has no certificate in JKS, PKCS #12 or PEM, or its password is wrong",
         path);
  }
  return pem;
}

std::string site_trust(Context& context) {
  const std::string name = context.variables().get("javax.net.ssl.trustStore");
  if (name.empty()) return {};
  return read_trust_store(name, context.variables().get("javax.net.ssl.trustStorePassword"), context);
}

bool is_rsa_key(const std::string& path, Context& context) {
  constexpr std::string_view rsa_object_id = "\x2A\x86\x48\x86\xF7\x0D\x01\x01\x01";
  const std::string text = context.files().read_all(path, largest_store);
  const std::size_t start = std::min(text.find('\n'), text.size());
  const std::unique_ptr<EVP_ENCODE_CTX, void (*)(EVP_ENCODE_CTX*)> decoder(EVP_ENCODE_CTX_new(), EVP_ENCODE_CTX_free);
  std::string key(text.size(), '\0');
  int size = 0;
  EVP_DecodeUpdate(decoder.get(), reinterpret_cast<unsigned char*>(key.data()), &size,
                   reinterpret_cast<const unsigned char*>(text.data() + start), static_cast<int>(text.size() - start));
  return text.starts_with("-----BEGIN RSA") || key.find("ssh-rsa") != std::string::npos ||
         key.find(rsa_object_id) != std::string::npos;
}

void check_host_key(const std::string& server, std::string_view key, Context& context) {
  // Without the run's journal, so that a failure does not take the memory back.
  const Files files(context.execution().paths(), context.files().services(), nullptr, &context);
  const std::string path = files.resolve(child_path(kettle_directory(context.variables()), "known_hosts"));
  const std::string known = files.info(path).exists() ? files.read_all(path, largest_store) : "";
  const std::string encoded = base64(key);
  bool has_other_key = false;
  for (const std::string_view line : split(known, '\n')) {
    const std::vector<std::string_view> words = split(strip(line), ' ');
    if (words.size() < 3 || words[0] != server) continue;
    if (words[2] == encoded) return;
    has_other_key = true;
  }
  if (has_other_key) {
    fail(ErrorKind::Io, "the host key of {} has changed to {}; if that is right, remove the host's line from {}",
         server, fingerprint_of(key), path);
  }
  const std::string type(Cursor{key, "the host key"}.block(4));
  const auto sink = files.write(path, {.append = true, .create_folders = true});
  sink->write(fmt::format("{}{} {} {}\n", known.empty() || known.ends_with('\n') ? "" : "\n", server,
                          one_line(type, "the host key's type"), encoded));
  sink->finish();
  context.log().print(LogLevel::Basic, "The host key of {}, {}, is now in {}", server, fingerprint_of(key), path);
}

}
