#include "expr/letters.h"
#include "samovar/expr/similarity.h"
#include "samovar/sdk/strings.h"

namespace samovar {
namespace {

constexpr std::size_t code_length = 4;
constexpr std::string_view vowels = "AEIOUY";

/// What some letters sound like, and how many they are.
struct Sound {
  std::string_view code;
  int letters = 1;
};

/// Lawrence Philips's rules, for the primary code alone.
class Pronunciation : public Spelling {
 public:
  explicit Pronunciation(std::string_view text)
      : Spelling(text),
        slavo_germanic_(letters.find_first_of(U"WK") != std::u32string::npos ||
                        letters.find(U"CZ") != std::u32string::npos),
        germanic_(starts({"VAN ", "VON ", "SCH"})) {}

  Sound sound() const {
    switch (at(0)) {
      case 'B': return once("P", "B");
      case 'C': return c();
      case U'Ç': return {"S"};
      case 'D': return d();
      case 'F': return once("F", "F");
      case 'G': return is(1, "H") ? Sound{gh(), 2} : g();
      case 'H': return (position == 0 || is(-1, vowels)) && is(1, vowels) ? Sound{"H", 2} : Sound{""};
      case 'J': return j();
      case 'K': return once("K", "K");
      case 'L': return once("L", "L");
      case 'M': return has(-1, {"UMB"}) && (is_last(1) || has(2, {"ER"})) ? Sound{"M", 2} : once("M", "M");
      case 'N': return once("N", "N");
      case U'Ñ': return {"N"};
      case 'P': return is(1, "H") ? Sound{"F", 2} : once("P", "PB");
      case 'Q': return once("K", "Q");
      case 'R': return once(is_last() && !slavo_germanic_ && has(-2, {"IE"}) && !has(-4, {"ME", "MA"}) ? "" : "R", "R");
      case 'S': return s();
      case 'T': return t();
      case 'V': return once("F", "V");
      case 'W': return w();
      case 'X': return position == 0 ? Sound{"S"} : once(is_last() && has(-2, {"AU", "OU"}) ? "" : "KS", "CX");
      case 'Z': return is(1, "H") ? Sound{"J", 2} : once("S", "Z");
      default: return {position == 0 && is(0, vowels) ? "A" : ""};
    }
  }

 private:
  /// One sound for this letter and, if it is one of `merged`, the next.
  Sound once(std::string_view code, std::string_view merged) const { return {code, is(1, merged) ? 2 : 1}; }

  Sound c() const {
    if (is(1, "H")) return {is_hard_ch() ? "K" : "X", 2};
    if ((position == 0 && has(0, {"CAESAR"})) || (is(1, "Z") && !has(-2, {"WICZ"}))) return {"S", 2};
    if (has(1, {"CIA"})) return {"X", 3};
    if (is(1, "C") && (position != 1 || !is(-1, "M"))) {
      if (!is(2, "IEH") || has(2, {"HU"})) return {"K", 2};
      return {(position == 1 && is(-1, "A")) || has(-1, {"UCCEE", "UCCES"}) ? "KS" : "X", 3};
    }
    if (is(1, "IEY")) return {"S", 2};
    if (has(1, {" C", " Q", " G"})) return {"K", 3};
    return has(1, {"CE", "CI"}) ? Sound{"K"} : once("K", "CKGQ");
  }

  bool is_hard_ch() const {
    if (germanic_ || has(0, {"CHIA"}) || has(-2, {"ORCHES", "ARCHIT", "ORCHID"}) || is(2, "TS")) return true;
    if ((position == 0 || is(-1, "AOUE")) && (is(2, "LRNMBHFVW ") || is_last(1))) return true;
    if (position == 0) return has(1, {"HARAC", "HARIS", "HOR", "HYM", "HEM"}) && !starts({"CHORE"});
    const bool german =
        position > 1 && !is(-2, vowels) && is(-1, "A") && (!is(2, "IE") || has(-2, {"BACHER", "MACHER"}));
    return german || has(0, {"CHAE"}) || starts({"MC"});
  }

  Sound d() const {
    if (is(1, "G")) return is(2, "IEY") ? Sound{"J", 3} : Sound{"TK", 2};
    return once("T", "TD");
  }

  Sound g() const {
    if (is(1, "N")) return {slavo_germanic_ || (position == 1 && is(-1, vowels)) || has(2, {"EY"}) ? "KN" : "N", 2};
    if (has(1, {"LI"}) && !slavo_germanic_) return {"KL", 2};
    if (!is(1, "EIY") && !has(-1, {"AGGI", "OGGI"})) return once("K", "G");
    const bool hard_start = position == 0 && has(1, {"Y", "ES", "EP", "EB", "EL", "EY", "IB", "IL", "IN", "IE", "EI"});
    const bool hard_ending =
        has(1, {"ER", "Y"}) && !starts({"DANGER", "RANGER", "MANGER"}) && !has(-1, {"E", "I", "RGY", "OGY"});
    return {hard_start || hard_ending || germanic_ || has(1, {"ET"}) ? "K" : "J", 2};
  }

  std::string_view gh() const {
    if (position == 0) return is(2, "I") ? "J" : "K";
    if (!is(-1, vowels)) return "K";
    if (is(-2, "BHD") || is(-3, "BHD") || is(-4, "BH") || is(-1, "I")) return "";
    return is(-1, "U") && is(-3, "CGLRT") ? "F" : "K";
  }

  Sound j() const {
    if (starts({"SAN "})) return {"H"};
    if (has(0, {"JOSE"})) return {(position == 0 && is(4, " ")) || letters.size() == 4 ? "H" : "J"};
    return once(position == 0 || is_last() || (!is(1, "LTKSNMBZ") && !is(-1, "SKL")) ? "J" : "", "J");
  }

  Sound s() const {
    if (has(-1, {"ISL", "YSL"}) || (is_last() && has(-2, {"AI", "OI"}))) return {""};
    if (position == 0 && has(0, {"SUGAR"})) return {"X"};
    if (is(1, "H")) return {has(1, {"HEIM", "HOEK", "HOLM", "HOLZ"}) ? "S" : "X", 2};
    if (has(0, {"SIO", "SIA", "SCI", "SCE", "SCY"})) return {"S", 3};
    if (is(1, "C")) return {is(2, "H") && !has(3, {"OO", "UY", "ED", "EM"}) ? "X" : "SK", 3};
    return once("S", "SZ");
  }

  Sound t() const {
    if (has(0, {"TION", "TIA", "TCH"})) return {"X", 3};
    if (has(0, {"TH", "TTH"})) return {germanic_ || has(2, {"OM", "AM"}) ? "T" : "0", 2};
    return once("T", "TD");
  }

  Sound w() const {
    if (is(1, "R")) return {"R", 2};
    if (position == 0 && (is(1, vowels) || is(1, "H"))) return {"A"};
    return has(0, {"WICZ", "WITZ"}) && !starts({"SCH"}) ? Sound{"TS", 4} : Sound{""};
  }

  bool slavo_germanic_;
  bool germanic_;
};

}

std::string double_metaphone(std::string_view text) {
  Pronunciation word(strip(text));
  std::string code;
  word.position = word.starts({"GN", "KN", "PN", "WR", "PS"}) ? 1 : 0;
  while (!word.done() && code.size() < code_length) {
    const Sound sound = word.sound();
    code += sound.code;
    word.position += sound.letters;
  }
  return code.substr(0, code_length);
}

}
