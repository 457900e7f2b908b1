#include "samovar/sdk/normalizer.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "samovar/error.h"

namespace samovar {
namespace {

class IcuNormalizer : public Normalizer {
 public:
  void append(std::string_view text, Form form, std::string& out) const override {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* normalizer =
        form == Form::Composed ? icu::Normalizer2::getNFCInstance(status) : icu::Normalizer2::getNFDInstance(status);
    icu::StringByteSink<std::string> sink(&out);
    if (normalizer != nullptr) normalizer->normalizeUTF8(0, text, sink, nullptr, status);
    if (status > U_ZERO_ERROR) fail(ErrorKind::Failure, "cannot normalise {}: {}", quote(text), u_errorName(status));
  }
};

}
}

SAMOVAR_SERVICE("normalizer", samovar::IcuNormalizer);
