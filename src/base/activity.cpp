#include "samovar/sdk/activity.h"

#include "base/activity_board.h"
#include "samovar/sdk/context.h"
#include "samovar/sdk/secrets.h"

namespace samovar {

Activity::Activity(const Context* context, std::string what) {
  const auto* board = dynamic_cast<const ActivityBoard*>(context);
  if (board == nullptr) return;
  what_ = std::make_shared<const std::string>(std::move(what));
  const std::lock_guard lock(board->activities_mutex);
  while (!board->activities.empty() && board->activities.back().expired()) board->activities.pop_back();
  // Sweeping only when the list would have to grow keeps this cheap for a step with thousands of open files.
  if (board->activities.size() == board->activities.capacity()) {
    std::erase_if(board->activities, [](const auto& activity) { return activity.expired(); });
  }
  board->activities.emplace_back(what_);
}

std::string activity_of(const Context& context) {
  const auto* board = dynamic_cast<const ActivityBoard*>(&context);
  if (board == nullptr) return {};
  const std::lock_guard lock(board->activities_mutex);
  for (std::size_t index = board->activities.size(); index-- > 0;) {
    if (const auto what = board->activities[index].lock()) return SecretValues(context.variables()).hide(*what);
  }
  return {};
}

}
