#pragma once

#include <functional>
#include <vector>

#include "parser.h"

namespace samovar::xml {

/// Under the numbers of Java's StAX.
enum class EventType {
  StartElement = 1,
  EndElement = 2,
  Characters = 4,
  StartDocument = 7,
  EndDocument = 8,
  Attribute = 10,
  Cdata = 12,
  Namespace = 13,
};

struct Place {
  int line = 1;
  int column = 1;
};

/// An open element, or the document.
struct Level {
  std::int64_t id = 0;
  std::string name{};
  std::string path{};
};

struct Event {
  EventType type;
  Place place;  ///< Where it starts.
  std::span<const Level> levels;
  std::optional<std::string_view> name{};
  std::optional<std::string_view> value{};
};

/// Goes through a document's events in constant memory. A run of text is one event.
class EventReader final : public EventParser {
 public:
  static constexpr std::size_t longest_text = 100'000'000;

  /// Without `keeps_prefixes`, names are local and declarations of namespaces are not events.
  EventReader(bool keeps_prefixes, std::function<void(const Event&)> take)
      : keeps_prefixes_(keeps_prefixes), take_(std::move(take)) {}

  void read(Source source);

 private:
  void install(xmlSAXHandler& handlers) override;
  void start_element(const xmlChar* name, const xmlChar* prefix, std::span<const xmlChar*> namespaces,
                     std::span<const xmlChar*> attributes);
  void add_text(std::string_view text);
  void end_text();
  void emit(EventType type, std::optional<std::string_view> name = {}, std::optional<std::string_view> value = {});
  void set_name(std::string& to, const xmlChar* name, const xmlChar* prefix) const;
  /// Notes where the next event starts.
  void advance(const xmlParserCtxt& state, int ahead = 0);

  bool keeps_prefixes_;
  std::function<void(const Event&)> take_;
  std::vector<Level> levels_;  ///< Those past `depth_` are kept for their memory.
  std::size_t depth_ = 0;
  std::int64_t elements_ = 0;
  Place place_;
  Place next_place_;
  std::string text_;
  std::string attribute_;
};

}
