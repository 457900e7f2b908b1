#include "reader/record_reader.h"

#include <algorithm>

#include "samovar/error.h"
#include "samovar/sdk/encoding.h"

namespace samovar::text {
namespace {

/// A task converts no more cells than this, so that short lines under a wide layout cannot take much memory.
constexpr std::size_t cells_per_task = std::size_t{1} << 18;

void find_misfits(const Dialect& dialect, const Records& records, std::span<const Record> rows, Piece& piece) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Record& record = rows[row];
    if (record.fields == dialect.columns) continue;
    if (record.fields < dialect.columns) {
      if (!piece.short_row) piece.short_row = row;
    } else if (dialect.columns_are_exact && !piece.long_row && !records.raw_field(record, dialect.columns).empty()) {
      piece.long_row = row;
    }
  }
}

}

LineOrigin::LineOrigin(std::string path, std::span<const Record> records)
    : path_(std::move(path)), first_line_(records.front().line) {
  bool is_dense = true;
  for (std::size_t row = 0; row < records.size(); ++row) is_dense &= records[row].line == records.front().line + row;
  if (is_dense) return;
  offsets_.reserve(records.size());
  for (const Record& record : records) offsets_.push_back(record.line - records.front().line);
}

std::int64_t LineOrigin::line(std::size_t row) const {
  return first_line_ + static_cast<std::int64_t>(offsets_.empty() ? row : offsets_[row]);
}

std::string LineOrigin::describe(std::optional<std::size_t> row) const {
  return row ? fmt::format("{}, line {}", path_, line(*row)) : path_;
}

class RecordReader::Pipeline {
 public:
  Pipeline(RecordReader& reader, const Dialect& dialect, RecordHandler& handler, TaskPool& pool, std::size_t piece_rows)
      : reader_(reader),
        dialect_(dialect),
        handler_(handler),
        task_rows_(std::max<std::size_t>(cells_per_task / (handler.width() + 1), 1)),
        piece_rows_(std::min(piece_rows, task_rows_)),
        tasks_(pool) {}

  void run() {
    BlockReader& blocks = reader_.blocks_;
    const bool guesses = !blocks.is_slow() && !handler_.selects_in_order();
    if (!deliver_held()) return;
    while (blocks.has_more() || !tasks_.empty()) {
      if (!blocks.has_more() || tasks_.is_full() || tasks_.has_result()) {
        if (!settle(tasks_.take())) return;
        continue;
      }
      const Block block = blocks.next(dialect_);
      if (guesses && (blocks.has_more() || !tasks_.empty())) {
        tasks_.submit([this, block] { return Guess{block, work_on(block, {})}; });
      } else if (!append(block)) {
        return;
      }
    }
    if (reader_.tried_size_ < reader_.held_.size() && !deliver_held()) return;
    blocks.throw_failure();
  }

 private:
  struct Work {
    Records records;
    bool wants_more = true;
    std::vector<Piece> pieces{};
    std::size_t converted = 0;
  };
  struct Guess {
    Block block;
    Work work;
  };

  Work work_on(const Block& block, Seam seam) const {
    Work work{reader_.tokenize_checked(dialect_, block, seam)};
    work.wants_more = handler_.select(work.records);
    while (work.converted < std::min(work.records.list.size(), task_rows_)) work.pieces.push_back(next_piece(work));
    return work;
  }

  /// The pieces of a block are of equal size, so that none is tiny.
  Piece next_piece(Work& work) const {
    const std::span<const Record> rest = std::span(work.records.list).subspan(work.converted);
    const std::size_t pieces = (rest.size() + piece_rows_ - 1) / piece_rows_;
    const std::span<const Record> rows = rest.first(rest.size() / pieces);
    work.converted += rows.size();
    Piece piece{rows.size(), std::make_shared<LineOrigin>(reader_.path_, rows)};
    find_misfits(dialect_, work.records, rows, piece);
    handler_.convert(work.records, rows, piece);
    return piece;
  }

  /// These return false when the handler wants no more.
  bool settle(Guess guess) {
    const std::string_view text = guess.block.text;
    const bool seam_matters = text.empty() || text[0] == '\n' || text[0] == '\r' ||
                              (dialect_.line_ends == LineEnds::Pairs && reader_.seam_.half_open);
    return reader_.held_.empty() && !seam_matters ? deliver(std::move(guess.work)) : append(guess.block);
  }

  bool append(const Block& block) {
    reader_.hold(block);
    return !reader_.should_retry() || deliver_held();
  }

  bool deliver_held() { return deliver(work_on(reader_.held(), reader_.seam_)); }

  bool deliver(Work work) {
    for (Piece& piece : work.pieces) {
      if (!put(std::move(piece))) return false;
    }
    while (work.converted < work.records.list.size()) {
      if (!put(next_piece(work))) return false;
    }
    if (!work.wants_more) return false;
    reader_.advance(work.records);
    reader_.tried_size_ = reader_.held_.size();
    reader_.check_record_size();
    return true;
  }

  bool put(Piece piece) {
    piece.origin->start_block_at(reader_.line_);
    for (RowError& error : piece.errors.list()) error.message.insert(0, piece.origin->describe(error.row) + ": ");
    return handler_.put(piece);
  }

  RecordReader& reader_;
  const Dialect& dialect_;
  RecordHandler& handler_;
  std::size_t task_rows_;
  std::size_t piece_rows_;
  OrderedTasks<Guess> tasks_;
};

RecordReader::RecordReader(std::unique_ptr<ByteSource> source, std::string path, bool checks_utf8,
                           std::size_t block_size)
    : blocks_(std::move(source), block_size), path_(std::move(path)), checks_utf8_(checks_utf8) {}

Records RecordReader::take(const Dialect& dialect, std::size_t count) {
  for (;;) {
    Records records = tokenize_checked(dialect, held(), seam_, count);
    if (records.list.size() == count || records.fault || holds_end_) {
      advance(records);
      return records;
    }
    if (!blocks_.has_more()) blocks_.throw_failure();
    tried_size_ = held_.size();
    check_record_size();
    do {
      hold(blocks_.next(dialect));
    } while (blocks_.has_more() && !should_retry());
  }
}

Records RecordReader::peek(const Dialect& dialect, std::size_t most) {
  if (blocks_.has_more() && held_.empty()) hold(blocks_.next(dialect));
  if (held_.empty()) blocks_.throw_failure();
  return tokenize_checked(dialect, held(), seam_, most);
}

void RecordReader::read(const Dialect& dialect, RecordHandler& handler, TaskPool& pool, std::size_t piece_rows) {
  Pipeline(*this, dialect, handler, pool, piece_rows).run();
}

Records RecordReader::tokenize_checked(const Dialect& dialect, Block block, Seam seam, std::size_t most) const {
  Records records = tokenize(dialect, std::move(block), seam, most);
  const std::size_t valid = checks_utf8_ ? valid_utf8_size(records.block.text.substr(0, records.used)) : records.used;
  if (valid == records.used) return records;

  const auto after = std::partition_point(records.list.begin(), records.list.end(),
                                          [&](const Record& record) { return records.begin(record) <= valid; });
  records.give_back(static_cast<std::size_t>(after - records.list.begin()) - 1);
  records.fault = {records.lines + count_breaks(records.block.text.substr(records.used, valid - records.used)),
                   fmt::format("the byte 0x{:02X} is not valid in UTF-8; set the step's encoding to that of the file",
                               static_cast<unsigned char>(records.block.text[valid]))};
  return records;
}

void RecordReader::hold(const Block& block) {
  held_ += block.text;
  holds_end_ = block.is_last;
}

/// A long record is looked at again only when its text has doubled, which keeps the work linear.
bool RecordReader::should_retry() const {
  return holds_end_ || tried_size_ < BlockReader::usual_size || held_.size() >= 2 * tried_size_ ||
         held_.size() > max_record_size;
}

void RecordReader::advance(const Records& records) {
  if (records.fault)
    fail(ErrorKind::Data, "{}, line {}: {}", path_, line_ + records.fault->line, records.fault->message);
  held_ = records.block.text.substr(records.used);
  holds_end_ = records.block.is_last;
  position_ = records.block.position + records.used;
  line_ += records.lines;
  seam_ = records.seam;
}

void RecordReader::check_record_size() const {
  if (held_.size() <= max_record_size) return;
  fail(ErrorKind::Data, "{}, line {}: the record is longer than the limit of {} MB; is an enclosure left open?", path_,
       line_, max_record_size >> 20);
}

}
