#include <array>
#include <cstring>

#include "java.h"
#include "samovar/expr/unicode.h"
#include "samovar/sdk/conventions.h"
#include "samovar/sdk/normalizer.h"
#include "samovar/sdk/secure_bytes.h"
#include "samovar/sdk/strings.h"
#include "samovar/sdk/trim.h"

namespace samovar {
namespace {

using Arguments = JavaMethod::Arguments;

/// Of version 4.
Expression random_uuid() {
  const auto kernel = [](const Operands& in) {
    const std::string bytes = secure_bytes(16 * in.rows);
    ColumnBuilder result(Type::String);
    for (std::size_t row = 0; row < in.rows; ++row) {
      std::array<std::uint64_t, 2> words{};
      std::memcpy(words.data(), &bytes[sizeof words * row], sizeof words);
      result.append_text(fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", words[0] >> 32, words[0] >> 16 & 0xFFFF,
                                     words[0] & 0xFFF, 0x8000 | words[1] >> 50, words[1] & 0xFFFF'FFFF'FFFF));
    }
    return result.finish();
  };
  return Expression::call(Type::String, kernel, {});
}

Function normalizer(const Conventions& conventions) {
  return lift([&conventions](Str text, Str form) {
    if (is_ascii(text)) return std::string(text);
    std::string out;
    conventions.services->get<Normalizer>().append(
        text, form == "NFC" ? Normalizer::Form::Composed : Normalizer::Form::Decomposed, out);
    return out;
  });
}

/// Commons Lang's tests, which take null for empty.
auto emptiness(bool ignores_blanks, bool negated) {
  return [=](const Arguments& in) {
    const Function test = lift([=](Str text) { return (ignores_blanks ? trim_text(text, Trim::Both) : text).empty(); });
    const Expression is_empty = either(is_null(in[0]), test(in));
    return negated ? negation(is_empty) : is_empty;
  };
}

}

JavaMethods java_utility_methods(const Conventions& conventions) {
  const Function has = lift([](const List& list, Str item) { return list.contains(item); });
  return {
      {"UUID UUID.randomUUID()", [](const Arguments& /*none*/) { return random_uuid(); }},
      {"String Normalizer.normalize(String,Form)", normalizer(conventions)},
      {"String URLEncoder.encode(String,String)",
       lift([](Str text, Str encoding) { return substitute(url_encode(text, encoding), "%20", "+"); })},
      {"List Arrays.asList(String[])", first_argument},
      {"boolean List#contains(String?)",
       [has](const Arguments& in) { return both(negation(is_null(in[1])), has(in)); }},
      {"String String.join(String,String[])", lift([](Str separator, const List& list) {
         const std::vector<Str> items = list.items();
         return join({items.begin(), items.end()}, separator);
       })},
      {"boolean StringUtils.isEmpty(String?)", emptiness(false, false)},
      {"boolean StringUtils.isNotEmpty(String?)", emptiness(false, true)},
      {"boolean StringUtils.isBlank(String?)", emptiness(true, false)},
      {"boolean StringUtils.isNotBlank(String?)", emptiness(true, true)},
  };
}

}
