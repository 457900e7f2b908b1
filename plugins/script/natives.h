#pragma once

#include <string>
#include <unordered_map>

#include "realm.h"
#include "samovar/row_meta.h"

/// The SDK as the runtime sees it. runtime/host.d.ts describes each function.
namespace samovar::script {

void define_text_natives(Realm& realm, const Conventions& conventions);
void define_date_natives(Realm& realm, const Conventions& conventions);
/// Variables, the log, files and processes.
void define_system_natives(Realm& realm, Context& context);
void define_query_native(Realm& realm, Context& context);

inline void define_natives(Realm& realm, Context& context) {
  define_text_natives(realm, context.conventions());
  define_date_natives(realm, context.conventions());
  define_system_natives(realm, context);
  define_query_native(realm, context);
}

/// As a Reply can carry it whole: dates as milliseconds, Integers and BigNumbers as text.
Value portable(const Value& value);
/// The fields, flat, as `RowMeta` in runtime/rows.js takes them.
Row describe_fields(const RowMeta& fields);

/// Compiled masks and patterns. It starts anew when full, as a script may make a new one for each row.
template <class Compiled>
class Cache {
 public:
  /// Valid until the next call.
  template <class Make>
  Compiled& get(const std::string& key, const Make& make) {
    if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
    if (entries_.size() == capacity) entries_.clear();
    return entries_.emplace(key, make()).first->second;
  }

 private:
  static constexpr std::size_t capacity = 1024;
  std::unordered_map<std::string, Compiled> entries_;
};

}
