#include "event_reader.h"

namespace samovar::xml {

void EventReader::read(Source source) {
  levels_.assign(1, {});
  depth_ = 0;
  elements_ = 0;
  place_ = next_place_ = {};
  emit(EventType::StartDocument);
  parse(std::move(source));
  emit(EventType::EndDocument);
}

void EventReader::install(xmlSAXHandler& handlers) {
  EventParser::install(handlers);
  handlers.startElementNs = [](void* parser, const xmlChar* name, const xmlChar* prefix, const xmlChar*,
                               int namespace_count, const xmlChar** namespaces, int attribute_count, int,
                               const xmlChar** attributes) {
    guarded<EventReader>(parser, [&](EventReader& self, xmlParserCtxt& state) {
      self.end_text();
      // Blanks before the root are not reported, so its tag is taken to start its line.
      if (self.depth_ == 0) self.place_ = {state.input->line, 1};
      self.start_element(name, prefix, {namespaces, 2 * static_cast<std::size_t>(namespace_count)},
                         {attributes, 5 * static_cast<std::size_t>(attribute_count)});
      // The end of an empty tag has the place of its start.
      if (*state.input->cur != '/') self.advance(state, 1);
    });
  };
  handlers.endElementNs = [](void* parser, const xmlChar*, const xmlChar*, const xmlChar*) {
    guarded<EventReader>(parser, [](EventReader& self, xmlParserCtxt& state) {
      self.end_text();
      self.emit(EventType::EndElement, self.levels_[self.depth_].name);
      --self.depth_;
      self.advance(state);
    });
  };
  handlers.characters = handlers.ignorableWhitespace = [](void* parser, const xmlChar* text, int size) {
    guarded<EventReader>(parser, [&](EventReader& self, xmlParserCtxt& state) {
      self.add_text(view(text, size));
      self.next_place_ = {state.input->line, state.input->col};
    });
  };
  handlers.cdataBlock = [](void* parser, const xmlChar* text, int size) {
    guarded<EventReader>(parser, [&](EventReader& self, xmlParserCtxt& state) {
      self.end_text();
      self.emit(EventType::Cdata, self.levels_[self.depth_].name, view(text, size));
      self.advance(state);
    });
  };
  handlers.comment = [](void* parser, const xmlChar*) {
    guarded<EventReader>(parser, [](EventReader& self, xmlParserCtxt& state) {
      self.end_text();
      self.advance(state);
    });
  };
  handlers.endDocument = [](void* parser) {
    guarded<EventReader>(parser, [](EventReader& self, xmlParserCtxt& state) { self.advance(state); });
  };
}

void EventReader::start_element(const xmlChar* name, const xmlChar* prefix, std::span<const xmlChar*> namespaces,
                                std::span<const xmlChar*> attributes) {
  if (++depth_ == levels_.size()) levels_.emplace_back();
  Level& level = levels_[depth_];
  level.id = ++elements_;
  set_name(level.name, name, prefix);
  level.path.assign(levels_[depth_ - 1].path).append("/").append(level.name);
  emit(EventType::StartElement, level.name);
  for (std::size_t at = 0; keeps_prefixes_ && at < namespaces.size(); at += 2) {
    emit(EventType::Namespace, view(namespaces[at]), view(namespaces[at + 1]));
  }
  // Each is its name, prefix and namespace, and the two ends of its value.
  for (std::size_t at = 0; at < attributes.size(); at += 5) {
    set_name(attribute_, attributes[at], attributes[at + 1]);
    emit(EventType::Attribute, attribute_, view(attributes[at + 3], attributes[at + 4] - attributes[at + 3]));
  }
}

void EventReader::add_text(std::string_view text) {
  text_ += text;
  if (text_.size() > longest_text) fail(ErrorKind::Data, "the text at line {} is over 100 MB", place_.line);
}

void EventReader::end_text() {
  if (text_.empty()) return;
  emit(EventType::Characters, levels_[depth_].name, text_);
  text_.clear();
  place_ = next_place_;
}

void EventReader::emit(EventType type, std::optional<std::string_view> name, std::optional<std::string_view> value) {
  take_({type, place_, std::span(levels_).first(depth_ + 1), name, value});
}

void EventReader::set_name(std::string& to, const xmlChar* name, const xmlChar* prefix) const {
  to.clear();
  if (keeps_prefixes_ && prefix != nullptr) to.append(view(prefix)) += ':';
  to += view(name);
}

void EventReader::advance(const xmlParserCtxt& state, int ahead) {
  place_ = {state.input->line, state.input->col + ahead};
}

}
