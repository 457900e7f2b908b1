#include <cmath>

#include "natives.h"
#include "samovar/expr/digest.h"
#include "samovar/expr/escape.h"
#include "samovar/expr/text.h"
#include "samovar/sdk/encoding.h"
#include "samovar/sdk/locale.h"
#include "samovar/sdk/number_mask.h"
#include "samovar/sdk/number_text.h"
#include "samovar/sdk/regex.h"
#include "samovar/sdk/secrets.h"

namespace samovar::script {
namespace {

void define_kernels(Realm& realm, const Conventions& conventions) {
  const auto define = [&realm](const std::string& name, std::function<Column(const Column&)> kernel) {
    realm.define(name, [kernel = std::move(kernel)](const Arguments& in) {
      return kernel(Column::constant(Type::String, in.text(0), 1)).value(0);
    });
  };
  define("escapeXml", escape_xml);
  define("escapeHtml", escape_html);
  define("unEscapeXml", unescape_xml);
  define("unEscapeHtml", unescape_html);
  define("escapeSQL", escape_sql);
  define("getDigitsOnly", keep_digits);
  define("removeDigits", remove_digits);
  define("protectXMLCDATA", [](const Column& texts) { return wrap_in_cdata(texts); });
  define("initCap", [&conventions](const Column& texts) { return init_cap(texts, conventions); });
  realm.define(
      "trim", [](const Arguments& in) { return std::string(trim_text(in.text(0), static_cast<Trim>(in.integer(1)))); });
}

void define_patterns(Realm& realm) {
  const auto matcher = [cache = std::make_shared<Cache<Matcher>>()](const Arguments& in) -> Matcher& {
    const std::string pattern = in.text(1);
    return cache->get(pattern, [&] { return Matcher(Regex(pattern)); });
  };
  realm.define("replace", [matcher](const Arguments& in) {
    Matcher& pattern = matcher(in);
    const std::string text = in.text(0);
    const Replacement replacement(pattern.regex(), in.text(2));
    std::string out;
    const bool found =
        in.flag(3) ? pattern.replace_all(text, replacement, out) : pattern.replace_first(text, replacement, out);
    return found ? out : text;
  });
  realm.define("match", [matcher](const Arguments& in) -> Reply {
    Matcher& pattern = matcher(in);
    const std::string text = in.text(0);
    if (!pattern.matches(text)) return {};
    Row groups(pattern.regex().group_count());
    for (std::size_t index = 0; index < groups.size(); ++index) {
      if (const auto group = pattern.group(index + 1)) groups[index] = *group;
    }
    return groups;
  });
  realm.define("count", [matcher](const Arguments& in) {
    Matcher& pattern = matcher(in);
    const std::string text = in.text(0);
    int count = 0;
    for (bool found = pattern.find(text); found; found = pattern.find_next()) ++count;
    return count;
  });
  realm.define("split", [matcher](const Arguments& in) {
    const std::string text = in.text(0);
    std::vector<std::string_view> parts;
    matcher(in).split(text, static_cast<int>(in.integer(2)), parts);
    return Row(parts.begin(), parts.end());
  });
}

Decimal decimal_of(const std::string& text) {
  if (auto number = Decimal::parse(text)) return *number;
  fail(ErrorKind::Data, "{} is not a decimal number", quote(text));
}

/// Takes the name of a BigDecimal method, two operands, a scale and one of Java's rounding modes.
Reply calculate(const Arguments& in) {
  const std::string method = in.text(0);
  const Decimal a = decimal_of(in.text(1));
  const Decimal b = decimal_of(in.text(2));
  if (method == "add") return (a + b).to_string();
  if (method == "subtract") return (a - b).to_string();
  if (method == "multiply") return (a * b).to_string();
  if (method == "remainder") return a.remainder(b).to_string();
  if (method == "scale") return std::to_string(a.scale());
  if (method == "precision") return std::to_string(a.precision());
  if (method == "toPlainString") return a.to_plain_string();
  if (method == "stripTrailingZeros") return a.without_trailing_zeros().to_string();
  if (in.integer(4) >= 0 && in.integer(4) <= static_cast<int>(Rounding::HalfEven)) {
    const int scale = in.integer(3) == INT32_MIN ? a.scale() : static_cast<int>(in.integer(3));
    return a.divide(b, scale, static_cast<Rounding>(in.integer(4))).to_string();
  }
  if (const auto quotient = a.divide_exactly(b)) return quotient->to_string();
  fail(ErrorKind::Data, "{} / {} has no exact decimal result", a.to_string(), b.to_string());
}

void define_numbers(Realm& realm, const Conventions& conventions) {
  const auto mask = [&conventions, cache = std::make_shared<Cache<NumberMask>>()](const Arguments& in) -> NumberMask& {
    std::string key;
    for (std::size_t index = 1; index < Mailbox::slots; ++index) key.append(in.text(index)).push_back('\n');
    return cache->get(key, [&] {
      ValueMeta field{.type = Type::Number,
                      .mask = in.text(1),
                      .decimal_symbol = in.text(3),
                      .grouping_symbol = in.text(4),
                      .currency_symbol = in.text(5),
                      .lenient_number = true};
      const std::string locale = in.text(2);
      if (!locale.empty()) {
        const NumberSymbols symbols = number_symbols(conventions, locale);
        field.decimal_symbol = symbols.decimal;
        field.grouping_symbol = symbols.grouping;
        field.currency_symbol = symbols.currency;
      }
      return NumberMask(field, conventions);
    });
  };
  realm.define("formatNumber", [mask](const Arguments& in) { return mask(in).format(in.number(0)); });
  realm.define("parseNumber", [mask](const Arguments& in) {
    if (auto number = mask(in).parse(in.text(0), Type::Number)) return *number;
    fail(ErrorKind::Data, "{} is not a number with the mask {}", quote(in.text(0)), quote(in.text(1)));
  });
  realm.define("doubleText", [](const Arguments& in) { return java_double_text(in.number(0)); });
  realm.define("power", [](const Arguments& in) { return std::pow(in.number(0), in.number(1)); });
  realm.define("decimal", calculate);
}

Reply digest(const Arguments& in) {
  constexpr Choice<DigestKind> kinds[] = {{"MD5", DigestKind::Md5},        {"SHA", DigestKind::Sha1},
                                          {"SHA-1", DigestKind::Sha1},     {"SHA1", DigestKind::Sha1},
                                          {"SHA-256", DigestKind::Sha256}, {"SHA-384", DigestKind::Sha384},
                                          {"SHA-512", DigestKind::Sha512}};
  for (const auto& kind : kinds) {
    if (kind.code != in.text(1)) continue;
    Digest sum(kind.value);
    sum.add(in.bytes(0));
    return Value::of_bytes(Type::Binary, std::string(sum.finish()));
  }
  fail(ErrorKind::Unsupported, "the digest {} is not supported", quote(in.text(1)));
}

}

void define_text_natives(Realm& realm, const Conventions& conventions) {
  define_kernels(realm, conventions);
  define_patterns(realm);
  define_numbers(realm, conventions);
  realm.define("digest", digest);
  realm.define("obfuscate", [](const Arguments& in) { return obfuscate_password(in.text(0)); });
  realm.define("reveal", [](const Arguments& in) { return reveal_password(in.text(0)); });
  realm.define("encode", [&conventions](const Arguments& in) {
    return Value::of_bytes(Type::Binary, Charset(in.text(1), conventions).encode(in.text(0)));
  });
  realm.define("decode", [&conventions](const Arguments& in) {
    return (in.flag(2) ? Charset(in.text(1)) : Charset(in.text(1), conventions)).decode(in.bytes(0));
  });
}

Row describe_fields(const RowMeta& fields) {
  Row facts;
  for (const ValueMeta& field : fields) {
    facts.insert(facts.end(), {field.name, static_cast<int>(field.type), field.length, field.precision, field.mask});
  }
  return facts;
}

}
