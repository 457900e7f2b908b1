#include "realm.h"

#include <JavaScriptCore/JavaScript.h>
#include <jsc/jsc.h>

#include <cmath>
#include <csignal>
#include <limits>

#include "samovar/expr/unicode.h"

// Exported, but declared in a header that Debian does not install.
extern "C" bool JSConfigureSignalForGC(int signal);  // NOLINT(readability-identifier-naming)

// The library exports its watchdog, the one way to break off a script, but Debian does not ship the header for it.
extern "C" void JSContextGroupSetExecutionTimeLimit(  // NOLINT(readability-identifier-naming)
    JSContextGroupRef group, double seconds, bool (*should_end)(JSContextRef, void*), void* data);

namespace samovar::script {

extern const char* runtime_source;

namespace {

/// How long a script computes before it looks for a stop. A look that falls due during a native call makes the engine
/// throw the compiled code away, so they must be rare.
constexpr double watch_seconds = 1;

using JsString = std::unique_ptr<OpaqueJSString, decltype(&JSStringRelease)>;

JsString js_string(std::u16string_view units) {
  return {JSStringCreateWithCharacters(reinterpret_cast<const JSChar*>(units.data()), units.size()), JSStringRelease};
}

JsString js_string(const std::string& text) {
  // Only this way in gives the engine's faster strings of one byte a character.
  if (is_ascii(text) && text.find('\0') == std::string::npos) {
    return {JSStringCreateWithUTF8CString(text.c_str()), JSStringRelease};
  }
  return js_string(to_utf16(text));
}

JSValueRef js_value(JSContextRef js, const Value& value) {
  switch (value.type()) {
    case Type::None: return JSValueMakeNull(js);
    case Type::Boolean: return JSValueMakeBoolean(js, value.boolean());
    case Type::Integer: return JSValueMakeNumber(js, static_cast<double>(value.integer()));
    case Type::Number: return JSValueMakeNumber(js, value.number());
    case Type::Binary: {
      std::u16string units;
      for (const char byte : value.text()) units += static_cast<unsigned char>(byte);
      return JSValueMakeString(js, js_string(units).get());
    }
    default: return JSValueMakeString(js, js_string(value.text()).get());
  }
}

/// Filled in place: the collector sees values on the stack, but not those in a vector.
JSValueRef js_array(JSContextRef js, const Row& values) {
  JSObjectRef array = JSObjectMakeArray(js, 0, nullptr, nullptr);
  unsigned index = 0;
  for (const Value& value : values) JSObjectSetPropertyAtIndex(js, array, index++, js_value(js, value), nullptr);
  return array;
}

JSValueRef js_error(JSContextRef js, const std::string& message) {
  const JSValueRef text = js_value(js, message);
  return JSObjectMakeError(js, 1, &text, nullptr);
}

JSValueRef invoke(JSContextRef js, JSObjectRef object, const std::string& name, JSValueRef argument,
                  JSValueRef* thrown) {
  JSObjectRef function = JSValueToObject(js, JSObjectGetProperty(js, object, js_string(name).get(), nullptr), nullptr);
  return JSObjectCallAsFunction(js, function, object, 1, &argument, thrown);
}

void set_member(JSContextRef js, JSObjectRef object, const std::string& name, JSValueRef value) {
  JSObjectSetProperty(js, object, js_string(name).get(), value, kJSPropertyAttributeNone, nullptr);
}

template <class Array>
JSValueRef shared_array(JSContextRef js, JSTypedArrayType type, Array& memory) {
  return JSObjectMakeTypedArrayWithBytesNoCopy(js, type, memory.data(), sizeof memory, nullptr, nullptr, nullptr);
}

/// Returns `entries`, or null. The runtime has a global object of its own, so that it works whatever a script does to
/// the standard objects, and leaves the script's `RegExp.$1` alone.
JSValueRef load_runtime(JSContextRef scripts, JSValueRef host) {
  JSGlobalContextRef js = JSGlobalContextCreateInGroup(JSContextGetGroup(scripts), nullptr);
  const std::string source = std::string("(function (host) { 'use strict';") + runtime_source + "return entries; })";
  JSValueRef result = JSEvaluateScript(js, js_string(source).get(), nullptr, js_string("runtime").get(), 1, nullptr);
  if (result != nullptr) {
    result = JSObjectCallAsFunction(js, JSValueToObject(js, result, nullptr), nullptr, 1, &host, nullptr);
  }
  JSGlobalContextRelease(js);
  return result;
}

/// The options are the process's, and freeze with its first context.
JSGlobalContextRef new_context() {
  // By default each look for a stop would come as a signal, and throw the compiled code away. The collector's
  // usual signal is SIGUSR1, which asks the programs for their status. A script's garbage is young and cheap to
  // collect, so waking other threads for it costs more than it saves.
  [[maybe_unused]] static const bool configured =
      JSConfigureSignalForGC(SIGUSR2) && jsc_options_set_boolean("usePollingTraps", TRUE) &&
      jsc_options_set_boolean("useConcurrentGC", FALSE) && jsc_options_set_uint("numberOfGCMarkers", 1) &&
      jsc_options_set_boolean("useWasm", FALSE);
  return JSGlobalContextCreate(nullptr);
}

}

std::int64_t java_long(double number) {
  if (std::isnan(number)) return 0;
  if (number >= 0x1p63) return std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(std::max(number, -0x1p63));
}

JSValueRef Arguments::at(std::size_t index) const {
  return index < values_.size() ? values_[index] : JSValueMakeUndefined(context_);
}

bool Arguments::is_text(std::size_t index) const { return JSValueIsString(context_, at(index)); }
std::int64_t Arguments::integer(std::size_t index) const { return java_long(number(index)); }

double Arguments::number(std::size_t index) const {
  if (copies_ != nullptr && !is_text(index)) return copies_->numbers.at(index);
  return JSValueToNumber(context_, at(index), nullptr);
}

bool Arguments::flag(std::size_t index) const {
  if (copies_ != nullptr && !is_text(index)) return std::abs(number(index)) > 0;
  return JSValueToBoolean(context_, at(index));
}

std::string Arguments::text(std::size_t index) const {
  if (JSValueIsUndefined(context_, at(index))) return {};
  return copies_ != nullptr && is_text(index) ? to_utf8(copied_units(index)) : to_utf8(units(index));
}

std::u16string_view Arguments::copied_units(std::size_t index) const {
  return {copies_->units.data() + copies_->ends.at(index), copies_->units.data() + copies_->ends.at(index + 1)};
}

std::u16string Arguments::units(std::size_t index) const {
  if (JSValueIsUndefined(context_, at(index)) || JSValueIsNull(context_, at(index))) return {};
  if (copies_ != nullptr && is_text(index)) return std::u16string(copied_units(index));
  const JsString string(JSValueToStringCopy(context_, at(index), nullptr), JSStringRelease);
  if (!string) fail(ErrorKind::Data, "argument {} cannot be turned into text", index + 1);
  return {reinterpret_cast<const char16_t*>(JSStringGetCharactersPtr(string.get())), JSStringGetLength(string.get())};
}

std::string Arguments::bytes(std::size_t index) const {
  const std::u16string wide = units(index);
  return {wide.begin(), wide.end()};
}

std::span<char> Arguments::memory(std::size_t index) const {
  JSObjectRef array = JSValueToObject(context_, at(index), nullptr);
  return {static_cast<char*>(JSObjectGetTypedArrayBytesPtr(context_, array, nullptr)),
          JSObjectGetTypedArrayByteLength(context_, array, nullptr)};
}

struct Realm::Function {
  Realm& realm;
  Native native;
  OnError on_error;
};

/// What the engine calls. No C++ exception may cross its frames.
struct Realm::Callbacks {
  /// Takes the handle of a native function, and its arguments. With `Copied`, the mailbox has those too.
  template <bool Copied>
  static JSValueRef native(JSContextRef js, JSObjectRef /*callee*/, JSObjectRef /*self*/, std::size_t count,
                           const JSValueRef* values, JSValueRef* thrown) {
    const Function& function = *static_cast<Function*>(JSObjectGetPrivate(const_cast<JSObjectRef>(values[0])));
    Realm& realm = function.realm;
    try {
      if (!realm.ending_) {
        realm.context_->check_stop();
        const Reply reply = function.native({js, {values + 1, count - 1}, Copied ? &realm.mailbox_ : nullptr});
        return reply.list ? js_array(js, *reply.list) : js_value(js, reply.value);
      }
    } catch (const Error& error) {
      if (function.on_error == OnError::Throw) {
        *thrown = js_error(js, error.cause());
        return nullptr;
      }
      realm.ending_ = std::current_exception();
    } catch (...) {
      realm.ending_ = std::current_exception();
    }
    JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(js), 0, should_end, &realm);
    *thrown = js_error(js, "the run is ending");
    return nullptr;
  }

  /// Takes a source, its name and whether to check its syntax only.
  static JSValueRef evaluate(JSContextRef js, JSObjectRef /*callee*/, JSObjectRef /*self*/, std::size_t /*count*/,
                             const JSValueRef* values, JSValueRef* thrown) {
    const JsString source(JSValueToStringCopy(js, values[0], thrown), JSStringRelease);
    const JsString name(JSValueToStringCopy(js, values[1], thrown), JSStringRelease);
    if (!source || !name) return nullptr;
    if (!JSValueToBoolean(js, values[2])) return JSEvaluateScript(js, source.get(), nullptr, name.get(), 1, thrown);
    return JSValueMakeBoolean(js, JSCheckScriptSyntax(js, source.get(), name.get(), 1, thrown));
  }

  static bool should_end(JSContextRef js, void* data) {
    const Realm& realm = *static_cast<Realm*>(data);
    if (realm.stopped_ || realm.ending_) return true;
    JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(js), watch_seconds, should_end, data);
    return false;
  }
};

Realm::Realm(Context* context) : context_(context), js_(new_context()), host_(JSObjectMake(js_, nullptr, nullptr)) {
  JSValueProtect(js_, host_);
  handle_class_ = JSClassCreate(&kJSClassDefinitionEmpty);
  set_member(js_, host_, "callPlain", JSObjectMakeFunctionWithCallback(js_, nullptr, Callbacks::native<false>));
  set_member(js_, host_, "callCopied", JSObjectMakeFunctionWithCallback(js_, nullptr, Callbacks::native<true>));
  set_member(js_, host_, "numbers", shared_array(js_, kJSTypedArrayTypeFloat64Array, mailbox_.numbers));
  set_member(js_, host_, "ends", shared_array(js_, kJSTypedArrayTypeUint32Array, mailbox_.ends));
  set_member(js_, host_, "units", shared_array(js_, kJSTypedArrayTypeUint16Array, mailbox_.units));
  set_member(js_, host_, "evaluate", JSObjectMakeFunctionWithCallback(js_, nullptr, Callbacks::evaluate));

  const JSValueRef result = load_runtime(js_, host_);
  if (result == nullptr) {
    JSGlobalContextRelease(js_);
    JSClassRelease(handle_class_);
    fail(ErrorKind::Failure, "the script runtime does not load in this version of JavaScriptCore");
  }
  entries_ = JSValueToObject(js_, result, nullptr);
  JSValueProtect(js_, entries_);
  JSContextGroupSetExecutionTimeLimit(JSContextGetGroup(js_), watch_seconds, Callbacks::should_end, this);
}

Realm::~Realm() {
  JSValueUnprotect(js_, entries_);
  JSValueUnprotect(js_, host_);
  JSGlobalContextRelease(js_);
  JSClassRelease(handle_class_);
}

void Realm::define(const std::string& name, Native native, OnError on_error) {
  functions_.push_back({*this, std::move(native), on_error});
  JSObjectRef handle = JSObjectMake(js_, handle_class_, &functions_.back());
  set_member(js_, host_, name, invoke(js_, entries_, "nativeFor", handle, nullptr));
}

bool Realm::call(const std::string& entry, const Row& arguments, ErrorKind kind) {
  const std::shared_ptr<void> watch = context_ != nullptr ? context_->on_stop([this] { stop(); }) : nullptr;
  JSValueRef thrown = nullptr;
  const JSValueRef result = invoke(js_, entries_, entry, js_array(js_, arguments), &thrown);
  const JSValueRef message =
      thrown == nullptr || ending_ ? nullptr : invoke(js_, entries_, "describe", thrown, nullptr);
  if (ending_) std::rethrow_exception(ending_);
  if (stopped_) throw Interrupted{};
  if (thrown == nullptr) return JSValueToBoolean(js_, result);
  throw Error(kind, message == nullptr ? "the script failed" : Arguments(js_, {&message, 1}).text(0));
}

}
