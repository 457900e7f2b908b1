#include "cli/drawing.h"
#include "cli/session.h"
#include "common.h"

namespace samovar::cli {

int show(const std::string& file) {
  const XmlDocument document = read_flow_file(file);
  const FlowSource source{.file = absolute_path(file)};
  print_line(
      to_svg(is_job(document) ? drawing_of(JobMeta(document, source)) : drawing_of(TransMeta(document, source))));
  return 0;
}

}
