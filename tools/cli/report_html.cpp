#include "cli/markup.h"
#include "cli/report.h"

namespace samovar::cli {
namespace {

constexpr std::string_view style = R"(
body{font:14px/1.45 system-ui,sans-serif;color:#1e293b;background:#f4f6f9;margin:0 auto;padding:20px;max-width:1240px}
section{background:#fff;border:1px solid #dde3ea;border-radius:8px;padding:4px 20px 16px;margin:16px 0}
h1{font-size:22px;margin:0}h2{font-size:17px;margin-bottom:0}h3{font-size:14px;margin:18px 0 4px}
.note,small,th{color:#5b6777;font-weight:normal}.note{margin:2px 0 10px;overflow-wrap:anywhere}
.tag{font-size:12px;font-weight:600;border-radius:9px;padding:2px 9px;vertical-align:middle;white-space:nowrap}
.good{color:#15803d;background:#dcfce7}.bad{color:#b91c1c;background:#fee2e2}.slow{color:#92400e;background:#fde68a}
pre{white-space:pre-wrap;overflow-wrap:anywhere;padding:10px 14px;border-radius:6px}
dl{display:flex;flex-wrap:wrap;gap:4px 36px;margin:12px 0}dt{color:#5b6777;font-size:12px}dd{margin:0;font-size:17px}
.scroll{overflow:auto}.graph{max-height:80vh}svg{display:block}
table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}
th,td{padding:4px 8px;border-bottom:1px solid #edf0f4;text-align:left;vertical-align:top}th{font-size:12px}
.n{text-align:right;white-space:nowrap}.zero{color:#c3cad4}.wide{width:45%}
.bar{display:flex;min-width:130px;height:12px;margin-top:4px}.bar i{display:block}
.working{background:#2563eb}.starved{background:#d5dbe4}.blocked{background:#f59e0b}
.bar .good{background:#22a559;min-width:2px}.bar .bad{background:#dc2626;min-width:2px}.bar .slow{background:#94a3b8;min-width:2px}
th i{display:inline-block;width:9px;height:9px;margin-right:4px}
)";

std::string duration(double seconds) {
  if (seconds < 1) return fmt::format("{:.{}f} ms", 1000 * seconds, seconds < 0.01 ? 1 : 0);
  return seconds < 120 ? fmt::format("{:.2f} s", seconds) : fmt::format("{:.1f} min", seconds / 60);
}

std::string megabytes(std::size_t bytes) {
  return with_commas(static_cast<std::int64_t>((bytes + (1 << 20) - 1) >> 20)) + " MB";
}

std::string tag(std::string_view look, std::string_view text) {
  return fmt::format(R"( <span class="tag {}">{}</span>)", look, text);
}

std::string count_cell(std::int64_t count) {
  return fmt::format(R"(<td class="n{}">{}</td>)", count == 0 ? " zero" : "", with_commas(count));
}

std::string bar_part(std::string_view look, double share) {
  return fmt::format(R"(<i class="{}" style="width:{:.2f}%"></i>)", look, 100 * share);
}

std::string graph(const Drawing& drawing) { return R"(<div class="scroll graph">)" + to_svg(drawing) + "</div>"; }

std::string step_row(const Drawing::Node& node, const Report::Step& step, double seconds) {
  std::string row = fmt::format("<tr><td>{} <small>{}{}</small>{}{}</td>", escape_markup(node.name),
                                escape_markup(node.type), step.copies > 1 ? fmt::format(" ×{}", step.copies) : "",
                                node.look == Drawing::Look::Marked ? tag("slow", "bottleneck") : "",
                                node.look == Drawing::Look::Bad ? tag("bad", "failed") : "");
  for (const std::int64_t count : {step.rows_in(), step.added(), step.passed_on, step.counters.rejected, step.dropped(),
                                   step.counters.input, step.counters.output + step.counters.updated}) {
    row += count_cell(count);
  }
  std::string bar;
  for (const auto& [look, time] :
       {std::pair("working", step.working), std::pair("starved", step.starved), std::pair("blocked", step.blocked)}) {
    const double each = time / static_cast<double>(step.copies);
    row += fmt::format(R"(<td class="n">{}</td>)", duration(each));
    bar += bar_part(look, each / seconds);
  }
  return row + R"(<td><div class="bar">)" + bar + "</div></td></tr>\n";
}

std::string reject_table(const Drawing::Node& node, const Report::Step& step) {
  if (step.rejects.empty()) return {};
  std::string html = fmt::format(
      R"(<h3>Rejected by {} <small>{} of {} rows</small></h3><div class="scroll"><table class="rejects"><tr><th class="wide">Reason</th>)",
      escape_markup(node.name), step.rejects.size(), with_commas(step.counters.rejected));
  for (const auto& [field, value] : step.rejects.front().row) html += fmt::format("<th>{}</th>", escape_markup(field));
  for (const Report::Reject& reject : step.rejects) {
    html += fmt::format("</tr>\n<tr><td>{}</td>", escape_markup(reject.reason));
    for (const auto& [field, value] : reject.row) {
      html += fmt::format("<td{}>{}</td>", field == reject.field ? R"( class="bad")" : "", escape_markup(value));
    }
  }
  return html + "</tr></table></div>";
}

std::string section(const Report::Transformation& trans) {
  Drawing drawing = trans.drawing;
  for (std::size_t hop = 0; hop < drawing.arrows.size(); ++hop)
    drawing.arrows[hop].label = with_commas(trans.hop_rows[hop]);
  if (const auto slowest = trans.bottleneck()) drawing.nodes[*slowest].look = Drawing::Look::Marked;
  std::string rows;
  std::string rejects;
  for (std::size_t index = 0; index < trans.steps.size(); ++index) {
    const Report::Step& step = trans.steps[index];
    if (step.counters.errors > 0) drawing.nodes[index].look = Drawing::Look::Bad;
    if (step.copies > 0) rows += step_row(drawing.nodes[index], step, std::max(trans.seconds, 1e-6));
    rejects += reject_table(drawing.nodes[index], step);
  }
  return fmt::format(
      R"(<section><h2>{}{}</h2><p class="note">{} · {}{}</p>{}<h3>Rows and time <small>in + added = passed on + rejected + dropped</small></h3>)"
      R"(<div class="scroll"><table class="ledger"><tr><th>Step</th><th class="n">In</th><th class="n">Added</th><th class="n">Passed on</th>)"
      R"(<th class="n">Rejected</th><th class="n">Dropped</th><th class="n">Lines read</th><th class="n">Lines written</th>)"
      R"(<th class="n"><i class="working"></i>Working</th><th class="n"><i class="starved"></i>Starved</th>)"
      R"(<th class="n"><i class="blocked"></i>Blocked</th><th></th></tr>{}</table></div>{}</section>)",
      escape_markup(trans.name),
      trans.failures > 0 ? tag("bad", trans.runs > 1 ? with_commas(trans.failures) + " failed" : "failed") : "",
      escape_markup(trans.file), trans.runs > 1 ? with_commas(trans.runs) + " runs in " : "", duration(trans.seconds),
      graph(drawing), rows, rejects);
}

std::string job_section(const Report& report) {
  if (!report.job) return {};
  std::string rows;
  for (const Report::EntryRun& run : report.timeline) {
    const std::string_view failure = run.errors > 0 ? "bad" : "slow";
    rows += fmt::format(
        R"(<tr><td style="padding-left:{}px">{} <small>{}</small></td><td>{}</td><td class="n">{}</td><td class="n">{}</td>)"
        R"(<td class="wide"><div class="bar">{}{}</div></td></tr>)"
        "\n",
        8 + 18 * run.depth, escape_markup(run.entry), run.depth > 0 ? escape_markup(run.job) : "",
        run.errors > 0 ? tag("bad", "failed") : fmt::format("{}", run.success), duration(run.start),
        duration(run.seconds), bar_part("", run.start / report.seconds),
        bar_part(run.success ? "good" : failure, run.seconds / report.seconds));
  }
  return fmt::format(
      R"(<section><h2>Job</h2>{}<h3>Timeline <small>{}</small></h3><table class="timeline"><tr><th>Entry</th><th>Result</th>)"
      R"(<th class="n">Start</th><th class="n">Time</th><th></th></tr>{}</table></section>)",
      graph(*report.job),
      report.entries_left_out > 0 ? with_commas(report.entries_left_out) + " earlier entries are left out" : "", rows);
}

}

std::string to_html(const Report& report) {
  std::string facts;
  for (const auto& [name, value] :
       {std::pair("Started", iso_time(report.start_millis).replace(19, 5, " UTC").replace(10, 1, " ")),
        std::pair("Time", duration(report.seconds)), std::pair("Peak memory", megabytes(report.memory_resident)),
        std::pair("Held by steps", megabytes(report.memory_held) + " of " + megabytes(report.memory_budget)),
        std::pair("Spilled to disk", megabytes(report.spilled))}) {
    facts += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, value);
  }
  std::string html = fmt::format(
      R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
      R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">)"
      R"(<title>{0}</title><style>{1}</style><h1>{0}{2}</h1><p class="note">{3}</p><dl>{4}</dl>{5}{6})",
      escape_markup(report.name), style, report.success ? tag("good", "succeeded") : tag("bad", "failed"),
      escape_markup(report.file), facts,
      report.error.empty() ? "" : R"(<pre class="bad">)" + escape_markup(report.error) + "</pre>", job_section(report));
  for (const Report::Transformation& trans : report.transformations) html += section(trans);
  return html + "</html>\n";
}

}
