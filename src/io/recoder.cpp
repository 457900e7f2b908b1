#include "samovar/sdk/recoder.h"

#include "io/transcoder.h"

namespace samovar {

struct Recoder::Way {
  Way(const Charset& charset, Transcoder::Direction direction) : transcoder(charset, direction, {}) {
    transcoder.expect_much();
  }

  std::string_view convert(std::string_view input) {
    output.clear();
    transcoder.convert_whole(input, output);
    return output;
  }

  Transcoder transcoder;
  std::string output;
};

Recoder::Recoder(const Charset& charset)
    : decoder_(std::make_unique<Way>(charset, Transcoder::Direction::Decode)),
      encoder_(std::make_unique<Way>(charset, Transcoder::Direction::Encode)) {}

Recoder::~Recoder() = default;

std::string_view Recoder::decode(std::string_view bytes) { return decoder_->convert(bytes); }
std::string_view Recoder::encode(std::string_view text) { return encoder_->convert(text); }

}
