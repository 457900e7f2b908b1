#pragma once

#include <memory>
#include <string_view>

#include "samovar/sdk/plugin.h"

namespace SAMOVAR_API samovar {

/// The base of an interface that a plugin implements, so that its library is loaded only when a run needs it. The
/// interface names itself in `static constexpr std::string_view id`. One instance serves all of an engine's threads.
class Service {
 public:
  virtual ~Service() = default;
};

class Services {
 public:
  virtual ~Services() = default;

  /// Opens the plugin on first use, and throws an Unsupported error if none is installed. Lives as long as the engine.
  template <class Interface>
  Interface& get() {
    return static_cast<Interface&>(service(Interface::id));
  }

 protected:
  virtual Service& service(std::string_view id) = 0;
};

struct ServiceType {
  std::unique_ptr<Service> (*create)();
};

template <class Implementation>
inline constexpr ServiceType service_type_of{
    []() -> std::unique_ptr<Service> { return std::make_unique<Implementation>(); }};

}

/// Offers a class as the service with that id, which is its interface's.
#define SAMOVAR_SERVICE(id, Implementation) SAMOVAR_EXPORT("service", id, &samovar::service_type_of<Implementation>)
