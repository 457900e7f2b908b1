#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "automation/console/exchange.h"
#include "automation/operations.h"

/// The JSON API's views and changes, for a caller who has been let in. docs/console.md lists them.
namespace samovar::automation::console {

/// The query of a GET, or the members of a POST's object. Bad ones throw an Invalid error that names them.
class Parameters {
 public:
  explicit Parameters(const Call& call);

  /// Refuses any that is not in the list, which has blanks between names: a misspelt "date" must not mean all dates.
  void allow_only(std::string_view names) const;

  std::string required(const std::string& name) const;
  /// Empty if absent.
  std::string text(const std::string& name) const;
  /// Required unless there is a fallback.
  std::int64_t number(const std::string& name, std::optional<std::int64_t> fallback = {}) const;
  /// False if absent.
  bool flag(const std::string& name) const;

 private:
  Fields fields_;
};

struct Context {
  Operations& operations;
  const Actor& actor;
  const Parameters& parameters;
};

struct Route {
  /// Every POST is a change, which only an operator may make; no GET changes anything.
  bool is_post;
  std::string_view path;
  std::string_view parameters;
  Reply (*answer)(const Context& context);
};

/// Null if there is none.
const Route* find_route(const Call& call);

Reply json_reply(const nlohmann::json& value);

}
