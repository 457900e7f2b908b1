#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "samovar/api.h"

namespace SAMOVAR_API samovar {

/// Kettle variables. A copy is independent of its original. All members may be called from any thread.
class Variables {
 public:
  Variables();
  Variables(const Variables& other);
  Variables& operator=(const Variables& other);
  ~Variables();

  /// The value as it was set, not expanded. Names are case-sensitive.
  std::optional<std::string> find(std::string_view name) const;
  std::string get(std::string_view name, std::string_view fallback = {}) const;
  /// Whether the variable is Y, yes or true, in any case.
  bool is_on(std::string_view name) const;
  /// Every variable, sorted by name.
  std::vector<std::pair<std::string, std::string>> list() const;

  void set(std::string_view name, std::string_view value);
  void unset(std::string_view name);

  /// Replaces %%X%%, then ${X}, then $[hex]. Unknown names stay as written. Throws if a variable contains itself.
  std::string expand(std::string_view text) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}
