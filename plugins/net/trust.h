#pragma once

#include "samovar/sdk/context.h"

/// Whom a connection believes.
namespace samovar {

/// The certificates of a JKS, PKCS #12 or PEM file, in PEM. Throws if it has none.
std::string read_trust_store(const std::string& name, const std::string& password, Context& context);
/// Those of the store that javax.net.ssl.trustStore names, or nothing.
std::string site_trust(Context& context);

/// Whether a private key's file, in PEM or in OpenSSH's format, shows that the key is an RSA key.
bool is_rsa_key(const std::string& path, Context& context);

/// Remembers the key of a server, given as "[host]:port", that is new. Throws an Io error if its key has changed.
void check_host_key(const std::string& server, std::string_view key, Context& context);

}
