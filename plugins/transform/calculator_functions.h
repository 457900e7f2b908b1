#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "samovar/expr/arithmetic.h"
#include "samovar/expr/digest.h"
#include "samovar/sdk/calendar.h"
#include "samovar/sdk/context.h"

namespace samovar::calculator {

/// What the functions need from the step and its run, settled once.
struct Surroundings {
  Surroundings(Context& context, bool fail_if_no_file);

  Context& context;
  bool fail_if_no_file;
  TimeZone zone;
  DivisionRule division;
  Rounding round_2;
};

/// One line of the step on one batch.
struct Call {
  const Surroundings& around;
  const ValueMeta& field_a;
  const ValueMeta& result;
  std::vector<Column> arguments;
  RowErrors& errors;

  const Column& a() const { return arguments[0]; }
  const Column& b() const { return arguments[1]; }
  const Column& c() const { return arguments[2]; }
  const Conventions& conventions() const { return around.context.conventions(); }
};

/// The form in which a function takes an argument.
enum class As {
  Unused,
  Itself,
  TypeOfA,
  TypeOfResult,
  Date,
  Integer,
  Formatted,       ///< As text, by its mask.
  MaybeFormatted,  ///< The same, but the line may leave it out.
  JavaText,        ///< As text, whatever its mask.
  Term,            ///< As A's type if that is numeric, else as an Integer.
  Factor,          ///< As A's type; but of a text and a number, the number is an Integer.
  Fallback,        ///< As A's type, only in the rows where A is null.
};

struct Function {
  std::string_view code;
  Type default_type;
  std::array<As, 3> arguments;
  /// The result has the same type for any rows, also for none. The step converts it to the line's.
  Column (*run)(Call& call);
};

/// The first stands for no function.
std::span<const Function> functions();

/// Functions of the files that field A names.
Column digest_files(Call& call, DigestKind kind);
Column load_files(Call& call);
Column check_xml_files(Call& call);
Column guess_file_encodings(Call& call);

}
