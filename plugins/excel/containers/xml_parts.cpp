#include "containers/xml_parts.h"

#include <cstring>

#include "samovar/error.h"

namespace samovar::excel {
namespace {

constexpr std::size_t largest_whole_part = std::size_t{256} << 20;
constexpr std::size_t largest_item = std::size_t{32} << 20;
constexpr std::size_t block_size = std::size_t{64} << 10;
constexpr std::size_t none = std::string::npos;

void check(const pugi::xml_parse_result& result, const std::string& part) {
  if (!result) fail(ErrorKind::Io, "the part {} is not well-formed XML: {}", part, result.description());
}

/// Where the first whole start tag of that local name begins.
std::size_t find_start_tag(const std::string& text, std::string_view name) {
  for (std::size_t at = text.find(name); at != none && text.find('>', at) != none; at = text.find(name, at + 1)) {
    const std::size_t start = text.rfind('<', at);
    if (start != none && (start + 1 == at || text[at - 1] == ':') &&
        text.find_first_of(" \t\r\n/>", start) == at + name.size()) {
      return start;
    }
  }
  return none;
}

}

std::string_view local_name(const char* name) {
  const char* end = name;
  for (; *end != '\0'; ++end) {
    if (*end == ':') name = end + 1;
  }
  return {name, end};
}

Node child(Node parent, std::string_view name) {
  return parent.find_child([name](Node one) { return local_name(one.name()) == name; });
}

pugi::xml_attribute attribute(Node element, std::string_view name) {
  return element.find_attribute([name](pugi::xml_attribute one) { return local_name(one.name()) == name; });
}

void parse_xml(std::string_view text, const std::string& part, pugi::xml_document& document) {
  check(document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata), part);
}

void load_part(const ZipReader& zip, const std::string& part, pugi::xml_document& document) {
  if (zip.size(part) > largest_whole_part) fail(ErrorKind::Io, "the part {} is larger than the limit of 256 MiB", part);
  parse_xml(zip.open(part)->read_rest(largest_whole_part, part), part, document);
}

void append_xml(std::string& text, Node node) {
  struct Appender final : pugi::xml_writer {
    std::string* text = nullptr;
    void write(const void* data, std::size_t size) override {
      std::string_view rest(static_cast<const char*>(data), size);
      // pugixml leaves a carriage return bare, and the next reader would take it for a line end.
      for (std::size_t at = rest.find('\r'); at != none; at = rest.find('\r')) {
        text->append(rest.substr(0, at)).append("&#13;");
        rest.remove_prefix(at + 1);
      }
      text->append(rest);
    }
  } appender;
  appender.text = &text;
  node.print(appender, "", pugi::format_raw, pugi::encoding_utf8);
}

ItemStream::ItemStream(std::unique_ptr<ByteSource> source, std::string part, std::string_view list,
                       std::string_view item)
    : source_(std::move(source)), part_(std::move(part)) {
  std::size_t start = none;
  while (start == none) {
    if (!read_more()) fail(ErrorKind::Io, "the part {} is damaged: it has no {} element", part_, list);
    start = find_start_tag(pending_, list);
  }
  const std::string prefix = pending_.substr(start + 1, pending_.find(list, start) - start - 1);
  item_start_ = fmt::format("<{}{}", prefix, item);
  list_end_ = fmt::format("</{}{}", prefix, list);
  head_ = pending_.substr(0, pending_.find('>', start) + 1);
  pending_.erase(0, head_.size());
  has_ended_ = head_.ends_with("/>");
}

bool ItemStream::read_more() {
  const std::size_t size = pending_.size();
  if (size > largest_item)
    fail(ErrorKind::Io, "a row, text or margin of the part {} passes the limit of 32 MiB", part_);
  pending_.resize(size + std::max(block_size, size / 2));
  pending_.resize(size + source_->fill(std::span(pending_).subspan(size)));
  return pending_.size() > size;
}

std::size_t ItemStream::end_of_whole_items() {
  do {
    const void* end = memmem(pending_.data(), pending_.size(), list_end_.data(), list_end_.size());
    has_ended_ = end != nullptr;
    if (has_ended_) return static_cast<std::size_t>(static_cast<const char*>(end) - pending_.data());
    if (const std::size_t last = pending_.rfind(item_start_); last != none && last > 0) return last;
  } while (read_more());
  fail(ErrorKind::Io, "the part {} is cut short", part_);
}

Node ItemStream::next() {
  current_ = current_.next_sibling();
  while (current_.type() != pugi::node_element) {
    if (!current_.empty()) {
      current_ = current_.next_sibling();
    } else if (has_ended_) {
      while (read_more()) continue;  // The checksum is tested at the part's end.
      break;
    } else {
      parsed_.assign(pending_, 0, end_of_whole_items());
      pending_.erase(0, parsed_.size());
      constexpr unsigned flags = pugi::parse_default | pugi::parse_fragment | pugi::parse_ws_pcdata_single;
      check(items_.load_buffer_inplace(parsed_.data(), parsed_.size() + 1, flags, pugi::encoding_utf8), part_);
      current_ = items_.first_child();
    }
  }
  return current_;
}

}
