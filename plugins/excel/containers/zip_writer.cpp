#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <limits>

#include "containers/bytes.h"
#include "containers/zip.h"

namespace samovar::excel {

struct ZipWriter::State {
  ByteSink& sink;
  isal_zstream stream{};
  std::vector<U8> tables = std::vector<U8>(ISAL_DEF_LVL1_DEFAULT);
  std::vector<U8> block = std::vector<U8>(std::size_t{1} << 16);
  std::string directory{};
  std::string name{};
  std::size_t parts = 0;
  std::uint64_t written = 0;
  std::uint64_t part_start = 0;
  std::uint64_t part_size = 0;
  U32 checksum = 0;

  /// Version 2.0; sizes follow the data and names are UTF-8; deflated; 1980-01-01 00:00.
  static std::string method() { return packed<U16>(20, 0x0808, 8, 0, 0x21); }

  void emit(std::string_view bytes) {
    sink.write(bytes);
    written += bytes.size();
    if (std::max(written, part_size) >= std::numeric_limits<U32>::max()) {
      fail(ErrorKind::Data, "the workbook or one of its sheets would pass 4 GiB; split the output");
    }
  }

  void deflate(std::string_view bytes, bool is_last) {
    stream.next_in = reinterpret_cast<U8*>(const_cast<char*>(bytes.data()));  // NOLINT(*-const-cast)
    stream.avail_in = static_cast<U32>(bytes.size());
    stream.end_of_stream = is_last ? 1 : 0;
    checksum = crc32_gzip_refl(checksum, stream.next_in, bytes.size());
    part_size += bytes.size();
    while (is_last ? stream.internal_state.state != ZSTATE_END : stream.avail_in > 0) {
      stream.next_out = block.data();
      stream.avail_out = static_cast<U32>(block.size());
      if (isal_deflate(&stream) != COMP_OK) fail(ErrorKind::Failure, "cannot compress the part {}", name);
      emit({reinterpret_cast<const char*>(block.data()), block.size() - stream.avail_out});
    }
  }

  void end_part() {
    if (name.empty()) return;
    deflate("", true);
    const std::string sizes = packed<U32>(checksum, stream.total_out, part_size);
    emit("PK\7\10" + sizes);
    directory += "PK\1\2" + packed<U16>(20) + method() + sizes + packed<U16>(name.size(), 0, 0, 0, 0) +
                 packed<U32>(0, part_start) + name;
    ++parts;
  }
};

ZipWriter::ZipWriter(ByteSink& sink) : state_(new State{sink}) {}
ZipWriter::~ZipWriter() = default;

void ZipWriter::add(const std::string& name) {
  State& state = *state_;
  state.end_part();
  state.name = name;
  state.part_start = state.written;
  state.part_size = state.checksum = 0;
  state.emit("PK\3\4" + State::method() + packed<U32>(0, 0, 0) + packed<U16>(name.size(), 0) + name);
  isal_deflate_init(&state.stream);
  state.stream.level = 1;
  state.stream.level_buf = state.tables.data();
  state.stream.level_buf_size = static_cast<U32>(state.tables.size());
}

void ZipWriter::write(std::string_view bytes) { state_->deflate(bytes, false); }

void ZipWriter::finish() {
  State& state = *state_;
  state.end_part();
  if (state.parts > std::numeric_limits<U16>::max()) fail(ErrorKind::Data, "the workbook has more than 65,535 parts");
  state.emit(state.directory + "PK\5\6" + packed<U16>(0, 0, state.parts, state.parts) +
             packed<U32>(state.directory.size(), state.written) + packed<U16>(0));
}

}
