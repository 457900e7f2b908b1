// Rows are sorted twice, each time in an amount that the processor's cache holds: first as they arrive, into runs, and
// then range by range out of all the runs. No row is fetched from a random place in main memory, both rounds spread
// over the pool, and a run on disk is read just like one in memory.
#include "samovar/sdk/sorter.h"

#include <utility>

#include "keys/run_merge.h"
#include "samovar/sdk/batch_store.h"
#include "samovar/sdk/tasks.h"

namespace samovar {
namespace {

constexpr std::size_t kilobyte = 1024;
constexpr std::size_t most_round_rows = 112 * kilobyte;  ///< A column of them stays below a huge page.

/// What follows from the memory budget.
struct Sizes {
  Sizes(std::size_t budget, std::size_t cores)
      : run(std::clamp(budget / 16, 32 * kilobyte, 16 * kilobyte * kilobyte)),
        range(run / 2),
        tasks(std::clamp<std::size_t>(budget / (8 * run), 1, cores + 1)) {}

  /// Small, so that one pass merges many runs; but each column of a block has a fixed cost to make up for.
  std::size_t block(std::size_t columns) const {
    return std::max({8 * kilobyte, run / 64, std::min(columns * 2 * kilobyte, run / 8)});
  }

  std::size_t run;
  std::size_t range;
  std::size_t tasks;  ///< Under way at once. Each holds its rows twice.
};

}

class Sorter::State {
 public:
  State(StepContext& context, KeyEncoder keys)
      : context_(context),
        keys_(std::move(keys)),
        sizes_(context.memory().limit(), context.pool().parallelism()),
        resident_(context.memory()),
        working_(context.memory()),
        forming_(context.pool()),
        ranges_(context.pool()) {}

  void add(const Batch& batch) {
    if (batch.empty()) return;
    if (!layout_) set_layout(batch.layout());
    pending_.push_back(retainable(batch));
    pending_bytes_ += retained_bytes(pending_.back());
    pending_rows_ += batch.rows();
    working_.resize(std::max(working_.size(), pending_bytes_));
    if (pending_bytes_ >= sizes_.run || pending_rows_ >= most_round_rows) start_run();
  }

  std::optional<Batch> take() {
    if (!merge_ && ready_.empty()) end_input();
    while (ready_.empty() && merge_) {
      const std::vector<Batch> sorted = merge_range(output_cut());
      ready_.assign(sorted.begin(), sorted.end());
      if (sorted.empty()) merge_.reset();
    }
    if (ready_.empty()) {
      resident_.resize(0);
      working_.resize(0);
      return std::nullopt;
    }
    Batch next = std::move(ready_.front());
    ready_.pop_front();
    return next;
  }

 private:
  void set_layout(const Layout& layout) {
    layout_ = layout;
    RowMeta keyed = *layout;
    keyed.add({.name = "key", .type = Type::Binary});
    keyed_layout_ = make_layout(std::move(keyed));
  }

  Cut output_cut() const { return {layout_, context_.batch_rows(), context_.batch_rows()}; }

  std::vector<Piece> with_keys(const std::vector<Batch>& batches) const {
    std::vector<Piece> pieces;
    pieces.reserve(batches.size());
    for (const Batch& batch : batches) {
      pieces.push_back(
          {std::make_shared<const Batch>(batch.extended(keyed_layout_, {keys_.encode(batch)})), 0, batch.rows()});
    }
    return pieces;
  }

  // Runs of similar data would all end their blocks at the same keys, and make the ranges very uneven. So each starts
  // with a block of another size.
  Cut run_cut(std::size_t number) const {
    constexpr std::size_t stagger = 89;
    constexpr std::size_t steps = 144;
    const std::size_t rows = std::max<std::size_t>(1, pending_rows_ * sizes_.block(layout_->size()) / pending_bytes_);
    const bool packed = !file_ && pending_bytes_ >= 4 * kilobyte * kilobyte;
    return {keyed_layout_, rows - rows * (number * stagger % steps) / steps, rows, packed};
  }

  void start_run() {
    working_.resize(std::max(working_.size(), (2 * sizes_.tasks + 1) * std::min(pending_bytes_, sizes_.run)));
    while (forming_.size() >= sizes_.tasks || forming_.has_result()) collect_run();
    const Cut cut = run_cut(runs_.size() + forming_.size());
    block_rows_ = cut.rows;
    forming_.submit([this, cut, file = file_, batches = std::exchange(pending_, {})]() mutable {
      context_.check_stop();
      SortedRun run{{}, file};
      run.append(sort_pieces(with_keys(std::exchange(batches, {})), cut));
      return run;
    });
    pending_bytes_ = pending_rows_ = 0;
  }

  void collect_run() {
    SortedRun& run = runs_.emplace_back(forming_.take());
    if (!run.file && resident_.try_grow(run.resident_bytes())) {
      ++resident_runs_;
      return;
    }
    if (!file_) start_file();
    run.spill(file_);
    // By now the runs in memory spare the disk little, and other steps may have more use for their room.
    if (runs_.size() != 5 * resident_runs_) return;
    for (SortedRun& earlier : runs_) earlier.spill(file_);
    resident_.resize(0);
  }

  void start_file() { file_ = std::make_shared<SpillFile>(context_.memory()); }

  void end_input() {
    if (runs_.empty() && forming_.empty() && working_.try_resize(2 * pending_bytes_)) {
      const std::vector<Batch> sorted = sort_pieces(with_keys(std::exchange(pending_, {})), output_cut());
      ready_.assign(sorted.begin(), sorted.end());
      pending_bytes_ = pending_rows_ = 0;
      return;
    }
    if (!pending_.empty()) start_run();
    while (!forming_.empty()) collect_run();
    if (file_) make_room_to_merge();
    file_.reset();
    resident_runs_ = 0;
    merge_.emplace(std::exchange(runs_, {}));
  }

  // A merge holds one block of each spilled run. Runs in memory make way for that, and if that is not enough,
  // neighbouring runs are merged first.
  void make_room_to_merge() {
    for (SortedRun& run : runs_) {
      if (resident_.try_resize(merge_bytes())) return;
      run.spill(file_);
    }
    while (!resident_.try_resize(merge_bytes()) && runs_.size() > 2) {
      start_file();
      std::vector<SortedRun> longer;
      for (auto next = runs_.begin(); next != runs_.end();) {
        std::vector<SortedRun> group;
        for (std::size_t bytes = 0; next != runs_.end(); ++next) {
          bytes += next->largest_spilled_block();
          if (!resident_.try_resize(bytes) && group.size() >= 2) break;
          group.push_back(std::move(*next));
        }
        longer.push_back(merge_to_disk(std::move(group)));
      }
      runs_ = std::move(longer);
    }
  }

  std::size_t merge_bytes() const {
    std::size_t bytes = 0;
    for (const SortedRun& run : runs_) bytes += run.resident_bytes() + run.largest_spilled_block();
    return bytes;
  }

  SortedRun merge_to_disk(std::vector<SortedRun> runs) {
    if (runs.size() == 1) return std::move(runs.front());
    merge_.emplace(std::move(runs));
    SortedRun merged{{}, file_};
    for (std::vector<Batch> sorted; !(sorted = merge_range({keyed_layout_, block_rows_, block_rows_})).empty();) {
      merged.append(std::move(sorted));
    }
    return merged;
  }

  /// Empty at the end.
  std::vector<Batch> merge_range(const Cut& cut) {
    context_.check_stop();
    while (merge_ && !merge_->is_done() && ranges_.size() < sizes_.tasks) {
      ranges_.submit([cut, pieces = merge_->next_range(sizes_.range, most_round_rows)]() mutable {
        return sort_pieces(std::exchange(pieces, {}), cut);
      });
    }
    return ranges_.empty() ? std::vector<Batch>() : ranges_.take();
  }

  StepContext& context_;
  KeyEncoder keys_;
  Sizes sizes_;
  Layout layout_;
  Layout keyed_layout_;
  Reservation resident_;             ///< For runs.
  Reservation working_;              ///< For rows on their way into or out of runs.
  std::shared_ptr<SpillFile> file_;  ///< Where new runs go, from the first one that did not fit.

  std::vector<Batch> pending_;
  std::size_t pending_bytes_ = 0;
  std::size_t pending_rows_ = 0;
  std::size_t block_rows_ = 1;
  std::vector<SortedRun> runs_;
  std::size_t resident_runs_ = 0;  ///< How many of them fitted in memory when they were made.
  std::optional<RunMerge> merge_;
  std::deque<Batch> ready_;

  OrderedTasks<SortedRun> forming_;
  OrderedTasks<std::vector<Batch>> ranges_;
};

Sorter::Sorter(StepContext& context, KeyEncoder keys) : state_(std::make_unique<State>(context, std::move(keys))) {}
Sorter::~Sorter() = default;

void Sorter::add(const Batch& batch) { state_->add(batch); }
std::optional<Batch> Sorter::take() { return state_->take(); }

}
