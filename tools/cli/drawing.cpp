#include "cli/drawing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "cli/markup.h"
#include "samovar/sdk/strings.h"

namespace samovar::cli {
namespace {

using Look = Drawing::Look;

constexpr double zoom = 1.25;  // leaves room for the counts on the hops
constexpr double radius = 18;
constexpr double margin = 70;

struct Colours {
  std::string_view line, fill;
};

Colours colours(Look look) {
  constexpr std::array<Colours, 5> all{{{"#475569", "#e8eef6"},
                                        {"#b6bfcb", "#ffffff"},
                                        {"#15803d", "#dcfce7"},
                                        {"#b91c1c", "#fee2e2"},
                                        {"#b45309", "#fde68a"}}};
  return all.at(static_cast<std::size_t>(look));
}

double coordinate(XmlNode xml, std::string_view path) {
  return zoom * static_cast<double>(
                    std::clamp<std::int64_t>(parse_integer(strip(xml.text(path))).value_or(0), -100'000, 100'000));
}

/// For a file written by hand: columns by distance from the sources, folded into bands.
void lay_out_if_needed(Drawing& drawing) {
  constexpr std::size_t columns_in_band = 8;
  std::vector<Drawing::Node>& nodes = drawing.nodes;
  if (std::any_of(nodes.begin(), nodes.end(), [](const auto& node) { return node.x != 0 || node.y != 0; })) return;
  std::vector<std::size_t> depth(nodes.size());
  std::vector<std::size_t> waiting(nodes.size());
  for (const auto& arrow : drawing.arrows) ++waiting[arrow.to];
  for (std::size_t placed = 0; placed < nodes.size(); ++placed) {
    // In a job's loop every entry waits for another, so the least waiting goes next.
    const auto next = static_cast<std::size_t>(std::min_element(waiting.begin(), waiting.end()) - waiting.begin());
    waiting[next] = SIZE_MAX;
    for (const auto& arrow : drawing.arrows) {
      if (arrow.from != next || waiting[arrow.to] == SIZE_MAX) continue;
      --waiting[arrow.to];
      depth[arrow.to] = std::max(depth[arrow.to], depth[next] + 1);
    }
  }
  std::map<std::size_t, std::size_t> in_column;
  std::size_t tallest = 0;
  for (const std::size_t column : depth) tallest = std::max(tallest, ++in_column[column]);
  in_column.clear();
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const std::size_t band = depth[index] / columns_in_band;
    const std::size_t column = depth[index] % columns_in_band;
    nodes[index].x = 140.0 * static_cast<double>(band % 2 == 0 ? column : columns_in_band - 1 - column);
    nodes[index].y = 110.0 * static_cast<double>(band * tallest + in_column[depth[index]]++);
  }
}

/// "CsvInput" is "CI", and "FILE_EXISTS" "FE".
std::string initials(std::string_view type) {
  std::string letters;
  char before = '_';
  for (const char letter : type) {
    const bool starts_word = before == '_' || (std::isupper(letter) != 0 && std::islower(before) != 0);
    if (starts_word && std::isalpha(letter) != 0 && letters.size() < 3)
      letters += static_cast<char>(std::toupper(letter));
    before = letter;
  }
  return letters;
}

std::string svg_of(const Drawing::Node& node) {
  constexpr std::size_t line_length = 18;
  std::vector<std::string> lines{""};
  for (const std::string_view word : split(node.name, ' ')) {
    if (!lines.back().empty() && lines.back().size() + word.size() >= line_length) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + std::string(word);
  }
  std::string label;
  for (const std::string& line : lines) label += fmt::format(R"(<tspan x="0" dy="14">{}</tspan>)", escape_markup(line));
  const auto [line, fill] = colours(node.look);
  return fmt::format(
      R"svg(<g class="node" transform="translate({0:.0f} {1:.0f})"><title>{2}: {3}</title>)svg"
      R"(<rect x="-{4}" y="-{4}" width="{5}" height="{5}" rx="7" fill="{6}" stroke="{7}" stroke-width="1.5"/>)"
      R"(<text y="4" fill="{7}" font-weight="bold">{8}</text>)"
      R"(<text y="{4}" fill="#1e293b" stroke="#fff" stroke-width="3" paint-order="stroke">{9}</text></g>)",
      node.x, node.y, escape_markup(node.name), escape_markup(node.type), radius, 2 * radius, fill, line,
      initials(node.type), label);
}

std::string svg_of(const Drawing::Arrow& arrow, const Drawing::Node& from, const Drawing::Node& to) {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  const double degrees = std::atan2(to.y - from.y, to.x - from.x) * 180 / M_PI;
  const double tip = length - radius * length / std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1.0}) - 2;
  const bool is_steep =
      std::abs(to.y - from.y) > 2 * std::abs(to.x - from.x);  // the name of the upper node is in the way
  return fmt::format(
      R"svg(<g class="hop" fill="{0}"><g transform="translate({1:.0f} {2:.0f}) rotate({3:.1f})" stroke="{0}">)svg"
      R"(<path d="M0 0H{4:.0f}" stroke-width="1.3"{5}/><path d="M{4:.0f} 0l-8 3.5v-7z"/></g>)"
      R"(<text x="{6:.0f}" y="{7:.0f}" font-size="11"{9} stroke="#fff" stroke-width="3" paint-order="stroke">{8}</text></g>)",
      colours(arrow.look).line, from.x, from.y, degrees, tip,
      arrow.look == Look::Bad ? R"( stroke-dasharray="5 3")" : "", (from.x + to.x) / 2 + (is_steep ? 5 : 0),
      (from.y + to.y) / 2 + (is_steep ? 16 : -5), escape_markup(arrow.label),
      is_steep ? R"( text-anchor="start")" : "");
}

}

Drawing drawing_of(const TransMeta& trans) {
  Drawing drawing;
  for (const StepMeta& step : trans.steps()) {
    drawing.nodes.push_back({step.name, step.type, coordinate(step.xml, "GUI/xloc"), coordinate(step.xml, "GUI/yloc"),
                             step.runs ? Look::Plain : Look::Idle});
  }
  for (const Hop& hop : trans.hops()) {
    const auto& errors = trans.steps()[hop.from].error_handling;
    drawing.arrows.push_back(
        {hop.from, hop.to, errors && trans.find_step(errors->target) == hop.to ? Look::Bad : Look::Plain});
  }
  lay_out_if_needed(drawing);
  return drawing;
}

Drawing drawing_of(const JobMeta& job) {
  Drawing drawing;
  for (const EntryMeta& entry : job.entries()) {
    for (const JobHop& hop : entry.hops) {
      const Look on_result = hop.when == JobHop::When::Success ? Look::Good : Look::Bad;
      drawing.arrows.push_back(
          {drawing.nodes.size(), hop.to, hop.when == JobHop::When::Always ? Look::Plain : on_result});
    }
    drawing.nodes.push_back({entry.name, entry.type, coordinate(entry.drawing, "xloc"),
                             coordinate(entry.drawing, "yloc"), entry.runs ? Look::Plain : Look::Idle});
  }
  lay_out_if_needed(drawing);
  return drawing;
}

std::string to_svg(const Drawing& drawing) {
  const Drawing::Node first = drawing.nodes.empty() ? Drawing::Node{} : drawing.nodes.front();
  std::array<double, 4> box{first.x, first.y, first.x, first.y};
  std::string body;
  for (const auto& arrow : drawing.arrows)
    body += svg_of(arrow, drawing.nodes[arrow.from], drawing.nodes[arrow.to]) + '\n';
  for (const auto& node : drawing.nodes) {
    box = {std::min(box[0], node.x), std::min(box[1], node.y), std::max(box[2], node.x), std::max(box[3], node.y)};
    body += svg_of(node) + '\n';
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{2:.0f}" height="{3:.0f}" viewBox="{0:.0f} {1:.0f} {2:.0f} {3:.0f}" )"
      R"(font-family="sans-serif" font-size="12" text-anchor="middle" style="background:#fff">)"
      "\n{4}</svg>\n",
      box[0] - margin, box[1] - margin / 2, box[2] - box[0] + 2 * margin, box[3] - box[1] + 1.5 * margin, body);
}

}
