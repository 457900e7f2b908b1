#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "samovar/log.h"
#include "samovar/sdk/services.h"

namespace SAMOVAR_API samovar {

struct EntryType;
struct StepType;

/// The step types, job entry types and services that an engine knows. It reads what each shared object offers without
/// opening it, and opens it when one of its types is first asked for. Safe to use from any thread.
class Registry : public Services {
 public:
  struct Listing {
    std::vector<std::string> ids;
    std::string family;  ///< The plugin's file name without its extension; empty for a type that the host added.
  };

  /// Scans the folders for *.so files. One that is broken or built for another ABI is passed over with a warning. An id
  /// that two files offer is an error when it is asked for.
  Registry(const std::vector<std::string>& directories, const Log& log);
  ~Registry() override;

  /// Null if no plugin offers the id. Throws if the plugin cannot be opened.
  const StepType* find_step(std::string_view id) { return static_cast<const StepType*>(find("step", id)); }
  /// Adds a type from the host's own code: `add_step("Upper", step_type_of<Upper>)`. Throws if the id is taken.
  void add_step(const std::string& id, const StepType& type) { add("step", id, &type); }
  const EntryType* find_entry(std::string_view id) { return static_cast<const EntryType*>(find("entry", id)); }
  void add_entry(const std::string& id, const EntryType& type) { add("entry", id, &type); }

  /// The same for any kind of export. A descriptor outlives the registry.
  const void* find(std::string_view kind, std::string_view id);
  void add(std::string_view kind, const std::string& id, const void* descriptor);
  /// Sorted by first id.
  std::vector<Listing> list(std::string_view kind) const;

 protected:
  Service& service(std::string_view id) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}
