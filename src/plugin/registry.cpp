#include "samovar/registry.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "plugin/plugin_notes.h"
#include "samovar/error.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

namespace fs = std::filesystem;

struct Offer {
  std::string kind;
  std::string ids;
  std::string file;  ///< Empty if the host added it.
  const void* descriptor = nullptr;
};

/// Kettle finds type ids ignoring case.
std::string key_of(std::string_view kind, std::string_view id) { return fmt::format("{} {}", kind, lower_ascii(id)); }

/// Plugins are never closed: exceptions, batches and type information from them may outlive the engine.
const void* load_descriptor(const Offer& offer) {
  void* library = dlopen(offer.file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = library != nullptr ? dlsym(library, "samovar_plugin_exports") : nullptr;
  if (entry == nullptr) fail(ErrorKind::Invalid, "cannot open the plugin {}: {}", offer.file, dlerror());
  for (const PluginExport* one = reinterpret_cast<const PluginExport* (*)()>(entry)(); one != nullptr;
       one = one->next) {
    if (one->kind == offer.kind && one->ids == offer.ids) return one->descriptor;
  }
  fail(ErrorKind::Invalid, "the plugin {} no longer offers {}", offer.file, offer.ids);
}

}

struct Registry::State {
  void offer(const Offer& offer) {
    for (const std::string_view id : split(offer.ids, ',')) offers.emplace(key_of(offer.kind, id), offer);
  }

  void scan(const fs::path& directory, const Log& log) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
      if (entry.path().extension() != ".so") continue;
      try {
        for (const PluginNote& note : read_plugin_notes(entry.path())) offer({note.kind, note.ids, entry.path()});
      } catch (const Error& broken) {
        log.warning(fmt::format("passing over the plugin {}: {}", entry.path().string(), broken.what()));
      }
    }
    if (error) log.warning(fmt::format("cannot read the plugin folder {}: {}", directory.string(), error.message()));
  }

  /// Recursive, since one service may ask for another while it is made.
  mutable std::recursive_mutex mutex;
  std::multimap<std::string, Offer> offers;
  std::map<std::string, std::unique_ptr<Service>, std::less<>> services;
};

Registry::Registry(const std::vector<std::string>& directories, const Log& log) : state_(std::make_unique<State>()) {
  std::set<fs::path> seen;
  for (const std::string& directory : directories) {
    std::error_code unreadable;
    const fs::path canonical = fs::canonical(directory, unreadable);
    const fs::path path = unreadable ? fs::path(directory) : canonical;
    if (seen.insert(path).second) state_->scan(path, log);
  }
}

Registry::~Registry() = default;

const void* Registry::find(std::string_view kind, std::string_view id) {
  const std::lock_guard lock(state_->mutex);
  const auto [first, end] = state_->offers.equal_range(key_of(kind, id));
  if (first == end) return nullptr;
  Offer& offer = first->second;
  if (const auto second = std::next(first); second != end) {
    fail(ErrorKind::Invalid, "the {} type {} is offered twice: by {} and by {}", kind, id, offer.file,
         second->second.file);
  }
  if (offer.descriptor == nullptr) offer.descriptor = load_descriptor(offer);
  return offer.descriptor;
}

void Registry::add(std::string_view kind, const std::string& id, const void* descriptor) {
  const std::lock_guard lock(state_->mutex);
  if (state_->offers.contains(key_of(kind, id))) fail(ErrorKind::Invalid, "the {} type {} exists already", kind, id);
  state_->offer({std::string(kind), id, "", descriptor});
}

std::vector<Registry::Listing> Registry::list(std::string_view kind) const {
  const std::lock_guard lock(state_->mutex);
  std::vector<Listing> listings;
  for (const auto& [key, offer] : state_->offers) {
    const std::vector<std::string_view> ids = split(offer.ids, ',');
    if (key == key_of(kind, ids.front())) listings.push_back({{ids.begin(), ids.end()}, fs::path(offer.file).stem()});
  }
  return listings;
}

Service& Registry::service(std::string_view id) {
  const std::lock_guard lock(state_->mutex);
  if (const auto made = state_->services.find(id); made != state_->services.end()) return *made->second;
  const auto* type = static_cast<const ServiceType*>(find("service", id));
  if (type == nullptr)
    fail(ErrorKind::Unsupported, "this needs the plugin that offers {}, which is not installed", quote(id));
  return *state_->services.emplace(id, type->create()).first->second;
}

}
