#pragma once

#include <string_view>
#include <utility>

#include "samovar/api.h"

/// Raised with every change that makes plugins built against older headers unsafe to load.
#define SAMOVAR_ABI "1"

namespace SAMOVAR_API samovar {

/// One thing that a shared object offers: a step type, a job entry type or a service.
struct PluginExport {
  std::string_view kind;
  std::string_view ids;  ///< Joined by commas; the first is the usual one.
  const void* descriptor;
  const PluginExport* next;
};

}

/// The exports of the shared object being built, chained while it loads.
[[gnu::visibility("hidden")]] inline const samovar::PluginExport* samovar_export_chain = nullptr;

#define SAMOVAR_JOIN_TOKENS(a, b) a##b
#define SAMOVAR_UNIQUE(name, line) SAMOVAR_JOIN_TOKENS(name, line)

/// Besides chaining the export, this notes it in a section of the file. The loader reads that to learn a plugin's ABI
/// and types without opening it.
#define SAMOVAR_EXPORT(kind, ids, descriptor)                                                                        \
  [[gnu::section(".samovar"), gnu::used, gnu::retain]] static const char SAMOVAR_UNIQUE(samovar_note_, __LINE__)[] = \
      SAMOVAR_ABI " " kind " " ids;                                                                                  \
  static const samovar::PluginExport SAMOVAR_UNIQUE(samovar_export_, __LINE__) {                                     \
    kind, ids, descriptor, std::exchange(samovar_export_chain, &SAMOVAR_UNIQUE(samovar_export_, __LINE__))           \
  }

/// The one symbol that the loader looks up.
extern "C" [[gnu::visibility("default"), gnu::used]] inline const samovar::PluginExport* samovar_plugin_exports() {
  return samovar_export_chain;
}
