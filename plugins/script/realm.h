#pragma once

#include <array>
#include <atomic>
#include <exception>
#include <functional>
#include <list>
#include <span>

#include "samovar/error.h"
#include "samovar/sdk/context.h"
#include "samovar/value.h"

struct OpaqueJSClass;
struct OpaqueJSContext;
struct OpaqueJSValue;

namespace samovar::script {

/// Where runtime/natives.js copies the arguments of a call if all are primitives. To ask the engine for one takes its
/// lock, which costs more than most native functions do.
struct Mailbox {
  static constexpr std::size_t slots = 6;

  std::array<double, slots> numbers{};          ///< What each argument is as a number, unless it is a string.
  std::array<std::uint32_t, slots + 1> ends{};  ///< 0, and then where each argument's part of `units` ends.
  std::array<char16_t, 4096> units{};
};

/// What JavaScript passed to a native function. One that is left out is undefined.
class Arguments {
 public:
  Arguments(const OpaqueJSContext* context, std::span<const OpaqueJSValue* const> values,
            const Mailbox* copies = nullptr)
      : context_(context), values_(values), copies_(copies) {}

  bool is_text(std::size_t index) const;
  double number(std::size_t index) const;
  /// As Java casts a double to a long.
  std::int64_t integer(std::size_t index) const;
  std::size_t position(std::size_t index) const { return static_cast<std::size_t>(integer(index)); }
  bool flag(std::size_t index) const;
  /// These three are empty for null and undefined. Bytes cross as a string of the characters 0 to 255.
  std::u16string units(std::size_t index) const;
  std::string text(std::size_t index) const;
  std::string bytes(std::size_t index) const;

  /// The memory of a typed array.
  template <class Element>
  std::span<Element> array(std::size_t index) const {
    const std::span<char> raw = memory(index);
    return {reinterpret_cast<Element*>(raw.data()), raw.size() / sizeof(Element)};
  }

 private:
  const OpaqueJSValue* at(std::size_t index) const;
  std::span<char> memory(std::size_t index) const;
  std::u16string_view copied_units(std::size_t index) const;

  const OpaqueJSContext* context_;
  std::span<const OpaqueJSValue* const> values_;
  const Mailbox* copies_;
};

/// Java's cast: NaN is 0, and what does not fit is the nearest that does.
std::int64_t java_long(double number);

/// What a native function returns: a null, Boolean, Integer, Number, String or Binary, or an array of them.
struct Reply {
  Reply() = default;
  template <std::convertible_to<Value> Single>
  Reply(Single single) : value(std::move(single)) {}
  Reply(Row values) : list(std::move(values)) {}

  Value value;
  std::optional<Row> list;
};

/// A JavaScript heap and global scope, with the files of runtime/ loaded. For one thread at a time.
class Realm {
 public:
  using Native = std::function<Reply(const Arguments&)>;
  /// What an Error from a native function does: a script may catch it, or it ends the call into the realm.
  enum class OnError { Throw, End };

  /// Without a context it can only read scripts.
  explicit Realm(Context* context);
  Realm(const Realm&) = delete;
  Realm& operator=(const Realm&) = delete;
  ~Realm();

  /// Adds a function of at most `Mailbox::slots` arguments to the runtime's `host`; runtime/host.d.ts describes each.
  void define(const std::string& name, Native native, OnError on_error = OnError::Throw);
  /// Calls one of `entries` in runtime/main.js, and returns whether its result is truthy. What that throws becomes an
  /// Error of the given kind. A stop of the run breaks it off with Interrupted.
  bool call(const std::string& entry, const Row& arguments = {}, ErrorKind kind = ErrorKind::Failure);
  /// Breaks off this and any later call, as a stop of the run does. From any thread.
  void stop() { stopped_ = true; }

 private:
  struct Function;
  struct Callbacks;

  Context* context_;
  OpaqueJSContext* js_;
  OpaqueJSClass* handle_class_;
  OpaqueJSValue* host_;
  OpaqueJSValue* entries_ = nullptr;
  std::list<Function> functions_;
  Mailbox mailbox_;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr ending_;  ///< Once set, every native function throws, and the watchdog ends the script.
};

}
