#pragma once

#include "samovar/error.h"

namespace samovar {

/// A field was sought among none. That is how a step fails which needs input and has no hop to bring any.
struct NoFieldsError : Error {
  explicit NoFieldsError(std::string_view name)
      : Error(ErrorKind::Invalid, fmt::format("there is no field {}; the rows have no fields", quote(name))) {}
};

}
