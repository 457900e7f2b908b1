#pragma once

#include <string>
#include <vector>

#include "samovar/job_meta.h"
#include "samovar/trans_meta.h"

namespace samovar::cli {

/// A flow's graph, at Spoon's coordinates if the file has them. Nodes are in the order of the steps or entries, and a
/// transformation's arrows in that of its hops.
struct Drawing {
  enum class Look { Plain, Idle, Good, Bad, Marked };
  struct Node {
    std::string name;
    std::string type;
    double x, y;
    Look look;
  };
  struct Arrow {
    std::size_t from, to;
    Look look;
    std::string label{};
  };

  std::vector<Node> nodes;
  std::vector<Arrow> arrows;
};

Drawing drawing_of(const TransMeta& trans);
Drawing drawing_of(const JobMeta& job);
/// An <svg> element that stands alone or inside HTML.
std::string to_svg(const Drawing& drawing);

}
