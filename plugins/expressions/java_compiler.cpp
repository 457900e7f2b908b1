#include <algorithm>
#include <charconv>

#include "java.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

using Kind = Syntax::Kind;

JavaMethods all_methods(const Conventions& conventions) {
  JavaMethods all = java_string_methods(conventions);
  for (JavaMethods more :
       {java_number_methods(conventions), java_date_methods(conventions), java_utility_methods(conventions)}) {
    std::move(more.begin(), more.end(), std::back_inserter(all));
  }
  return all;
}

void check_support(const Syntax& syntax, const JavaMethods& methods) {
  const std::string& name = syntax.text;
  if (syntax.kind == Kind::Operator && name == "instanceof") refuse_java(name);
  for (const Syntax& child : syntax.children) check_support(child, methods);
  const auto has = [&](auto fits) { return std::any_of(methods.begin(), methods.end(), fits); };
  if (syntax.kind == Kind::Constant && !java_constant(name)) refuse_java("the member " + name);
  if (syntax.kind == Kind::Call && name == "String.format") {
    if (syntax.children.empty() || syntax.children[0].kind != Kind::Text)
      refuse_java("String.format without a literal format first");
  } else if (syntax.kind == Kind::Call && !has([&](const JavaMethod& method) { return method.name == name; })) {
    refuse_java(name.ends_with(".new") ? "the class " + name.substr(0, name.rfind('.')) : "the method " + name);
  }
  if (syntax.kind == Kind::Method && name != "equals" &&
      !has([&](const JavaMethod& method) { return method.name.ends_with("#" + name); })) {
    refuse_java("the method " + name);
  }
}

JavaValue number_literal(const std::string& written) {
  std::string text = lower_ascii(written);
  std::erase(text, '_');
  const bool negative = text[0] == '-';
  Str digits = Str(text).substr(negative ? 1 : 0);
  const bool is_long = digits.ends_with('l');
  if (!digits.starts_with("0x") && digits.find_first_of(".edf") != Str::npos) {
    const char suffix = text.back();
    if (suffix == 'f' || suffix == 'd') text.pop_back();
    const auto real = parse_double(text);
    if (!real) fail(ErrorKind::Invalid, "{} is not a number", quote(written));
    const JavaValue value{Expression::constant(*real), "double"};
    return suffix == 'f' ? JavaValue{cast_number(value, "float"), "float"} : value;
  }
  digits.remove_suffix(is_long ? 1 : 0);
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0b")) {
    base = digits[1] == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  const std::uint64_t all_bits = is_long ? UINT64_MAX : UINT32_MAX;
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size, base);
  const Str type = is_long ? "long" : "int";
  if (error != std::errc() || end != digits.end() ||
      size > (base == 10 ? all_bits / 2 + static_cast<int>(negative) : all_bits)) {
    fail(ErrorKind::Invalid, "{} is not a valid {}", quote(written), type);
  }
  return {cast_number({Expression::constant(static_cast<Whole>(negative ? -size : size)), "long"}, type),
          std::string(type)};
}

std::string class_of(Type type) {
  switch (type) {
    case Type::Integer: return "Long";
    case Type::Number: return "Double";
    case Type::BigNumber: return "BigDecimal";
    case Type::Binary: return "byte[]";
    default: return std::string(type_name(type));
  }
}

bool converts(Str from, Str to) {
  if (to == "Object" || unboxed(from) == unboxed(to)) return true;
  if (to == "String?") return converts(from, "String");
  if (from == "null") return boxed(to) == to;
  if (numeric_rank(from) > 0) return unboxed(to) == to && numeric_rank(from) < numeric_rank(to);
  return (from == "Timestamp" && to == "Date") || (from == "StringBuilder" && to == "String");
}

class JavaCompiler {
 public:
  JavaCompiler(const RowMeta& fields, const Conventions& conventions)
      : fields_(fields), conventions_(conventions), methods_(all_methods(conventions)) {}

  JavaValue compile(const Syntax& syntax) {
    switch (syntax.kind) {
      case Kind::Number: return number_literal(syntax.text);
      case Kind::Text: return {Expression::constant(syntax.text), "String"};
      case Kind::Character: return {Expression::constant(parse_integer(syntax.text).value()), "char"};
      case Kind::Name: return name(syntax.text);
      case Kind::Constant: return java_constant(syntax.text).value();
      case Kind::Cast: return cast(compile(syntax.children[0]), syntax.text);
      case Kind::Operator: return operation(syntax.text, each(syntax.children));
      case Kind::Method: return method(syntax.text, each(syntax.children));
      case Kind::Call:
        return syntax.text == "String.format" ? format(syntax.children) : call(syntax.text, each(syntax.children));
      default: return array(syntax.text, each(syntax.children));
    }
  }

 private:
  std::vector<JavaValue> each(std::span<const Syntax> parts) {
    std::vector<JavaValue> values;
    for (const Syntax& part : parts) values.push_back(compile(part));
    return values;
  }

  JavaValue name(const std::string& text) const {
    if (text == "null") return {Expression::null(Type::None), "null"};
    if (text == "true" || text == "false") return {Expression::constant(text == "true"), "boolean"};
    // Java minds case, so the exact spelling wins.
    const auto exact =
        std::find_if(fields_.begin(), fields_.end(), [&](const ValueMeta& field) { return field.name == text; });
    const std::size_t index = exact != fields_.end() ? exact - fields_.begin() : fields_.index_of(text);
    return {Expression::field(index, fields_[index].type), class_of(fields_[index].type)};
  }

  JavaValue cast(const JavaValue& value, const std::string& to) const {
    const bool tiny = to == "short" || to == "byte";
    if (numeric_rank(value.type) > 0 && (tiny || (numeric_rank(to) > 0 && unboxed(to) == to)))
      return {cast_number(value, to), tiny ? "int" : to};
    if (to == "Object" || to == "Number") return {value.held, std::string(boxed(value.type))};
    if (!converts(value.type, to)) fail(ErrorKind::Invalid, "a {} cannot be cast to {}", value.type, to);
    return {converted(value.held, held_type(to), conventions_), to};
  }

  JavaValue operation(const std::string& symbol, const std::vector<JavaValue>& in) const {
    if (in.size() == 1) return java_unary(symbol, in[0]);
    if (in.size() == 3) return java_conditional(in[0], in[1], in[2]);
    if (symbol != "+" || (in[0].type != "String" && in[1].type != "String")) return java_binary(symbol, in[0], in[1]);
    return {joined({java_string(in[0], conventions_), java_string(in[1], conventions_)}), "String"};
  }

  JavaValue array(const std::string& type, std::span<const JavaValue> items) const {
    if (type != "String") refuse_java("an array of " + type);
    std::vector<Expression> parts{Expression::constant("")};
    for (const JavaValue& item : items) {
      parts.insert(parts.end(), {argument(cast(item, "String"), "String"), Expression::constant("\xFF")});
    }
    return {lift([](Str bytes) { return List{std::string(bytes)}; })({joined(parts)}), "String[]"};
  }

  JavaValue format(std::span<const Syntax> parts) {
    const bool packed = parts.size() == 2 && parts[1].kind == Kind::Array;
    return {java_format(parts[0].text, each(packed ? parts[1].children : parts.subspan(1)), conventions_), "String"};
  }

  JavaValue method(const std::string& name, std::vector<JavaValue> in) const {
    const Expression object = not_null(in[0].held);
    if (name == "equals" && in.size() == 2) {
      if (boxed(in[0].type) != boxed(in[1].type)) return {is_null(object), "boolean"};
      // A Double and a BigDecimal equal only what is written the same: 1.0 is not 1.00.
      const bool as_written = object.type() == Type::Number || object.type() == Type::BigNumber;
      return {as_written ? same_value(shown(object, conventions_), shown(in[1].held, conventions_))
                         : same_value(object, in[1].held),
              "boolean"};
    }
    if (name == "equalsIgnoreCase" && in.size() == 2 && in[1].type == "String") {
      return {both(either(is_null(object), negation(is_null(in[1].held))), call("String#" + name, in).held), "boolean"};
    }
    in[0].held = object;
    if (name == "toString" && in.size() == 1) return {java_string(in[0], conventions_), "String"};
    if (in[0].type == "Timestamp") in[0] = cast(in[0], "Date");
    return call(fmt::format("{}#{}", boxed(in[0].type), name), in);
  }

  Expression argument(const JavaValue& value, Str parameter) const {
    if (parameter == "Object") return java_string(value, conventions_);
    if (parameter == "String?") return converted(value.held, Type::String, conventions_);
    if (numeric_rank(parameter) > 0 && value.type != "null") return cast_number(value, unboxed(parameter));
    return not_null(converted(value.held, held_type(parameter), conventions_));
  }

  /// With the last arguments in an array, if the method takes any number of texts.
  std::vector<JavaValue> packed_for(const JavaMethod& method, std::vector<JavaValue> in) const {
    if (method.parameters.empty() || method.parameters.back() != "String[]" || in.size() < method.parameters.size())
      return in;
    const auto first = in.begin() + std::ssize(method.parameters) - 1;
    if (!std::all_of(first, in.end(), [](const JavaValue& value) { return value.type == "String"; })) return in;
    *first = array("String", {first, in.end()});
    in.erase(first + 1, in.end());
    return in;
  }

  JavaValue call(const std::string& name, const std::vector<JavaValue>& in) const {
    const auto fits = [](const JavaValue& value, Str parameter) { return converts(value.type, parameter); };
    for (const JavaMethod& method : methods_) {
      if (method.name != name) continue;
      const std::vector<JavaValue> given = packed_for(method, in);
      if (!std::equal(given.begin(), given.end(), method.parameters.begin(), method.parameters.end(), fits)) continue;
      std::vector<Expression> arguments;
      for (const JavaValue& value : given) arguments.push_back(argument(value, method.parameters[arguments.size()]));
      return {method.make(std::move(arguments)), method.result};
    }
    std::vector<std::string> types;
    for (const JavaValue& value : std::span(in).subspan(name.find('#') != Str::npos ? 1 : 0))
      types.push_back(value.type);
    refuse_java(fmt::format("the method {}({})", substitute(name, "#", "."), join(types, ", ")));
  }

  const RowMeta& fields_;
  const Conventions& conventions_;
  JavaMethods methods_;
};

}

JavaMethod::JavaMethod(Str signature, std::function<Expression(Arguments)> maker) : make(std::move(maker)) {
  const std::size_t open = signature.find('(');
  result = signature.substr(0, signature.find(' '));
  name = signature.substr(0, open).substr(result.size() + 1);
  if (name.find('#') != Str::npos) parameters.push_back(name.substr(0, name.find('#')));
  for (const Str type : split(signature.substr(open + 1, signature.size() - open - 2), ',')) {
    if (!type.empty()) parameters.emplace_back(type);
  }
}

Syntax read_java(std::string_view text, const Conventions& conventions) {
  Syntax syntax = parse_java(text);
  check_support(syntax, all_methods(conventions));
  return syntax;
}

Expression compile_java(const Syntax& syntax, const RowMeta& fields, Type result, const Conventions& conventions) {
  const JavaValue value = JavaCompiler(fields, conventions).compile(syntax);
  const Str type = boxed(value.type);
  if (type == class_of(result) || type == "null" || (type == "Integer" && result == Type::Integer) ||
      (type == "Timestamp" && result == Type::Date)) {
    return converted(value.held, result, conventions);
  }
  const auto refuse = [result, cause = fmt::format("the expression gives a {}, but the type {} needs a {}", type,
                                                   type_name(result), class_of(result))](const Operands& in) {
    for (std::size_t row = 0; row < in.rows; ++row) {
      if (!in[0].is_null(row)) Blame{in.errors, in.field}.add(row, cause);
    }
    return Column::constant(result, {}, in.rows);
  };
  return Expression::call(result, refuse, {value.held});
}

}
