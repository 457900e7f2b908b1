#pragma once

#include <string_view>

namespace samovar {

struct Entity {
  char16_t unit;
  std::u16string_view name;
};

/// The names that HTML 4 has for characters outside ASCII, in the order of the characters.
// clang-format off
inline constexpr Entity html_entities[] = {
    {0xA0, u"nbsp"}, {0xA1, u"iexcl"}, {0xA2, u"cent"}, {0xA3, u"pound"}, {0xA4, u"curren"}, {0xA5, u"yen"},
    {0xA6, u"brvbar"}, {0xA7, u"sect"}, {0xA8, u"uml"}, {0xA9, u"copy"}, {0xAA, u"ordf"}, {0xAB, u"laquo"},
    {0xAC, u"not"}, {0xAD, u"shy"}, {0xAE, u"reg"}, {0xAF, u"macr"}, {0xB0, u"deg"}, {0xB1, u"plusmn"},
    {0xB2, u"sup2"}, {0xB3, u"sup3"}, {0xB4, u"acute"}, {0xB5, u"micro"}, {0xB6, u"para"}, {0xB7, u"middot"},
    {0xB8, u"cedil"}, {0xB9, u"sup1"}, {0xBA, u"ordm"}, {0xBB, u"raquo"}, {0xBC, u"frac14"}, {0xBD, u"frac12"},
    {0xBE, u"frac34"}, {0xBF, u"iquest"}, {0xC0, u"Agrave"}, {0xC1, u"Aacute"}, {0xC2, u"Acirc"}, {0xC3, u"Atilde"},
    {0xC4, u"Auml"}, {0xC5, u"Aring"}, {0xC6, u"AElig"}, {0xC7, u"Ccedil"}, {0xC8, u"Egrave"}, {0xC9, u"Eacute"},
    {0xCA, u"Ecirc"}, {0xCB, u"Euml"}, {0xCC, u"Igrave"}, {0xCD, u"Iacute"}, {0xCE, u"Icirc"}, {0xCF, u"Iuml"},
    {0xD0, u"ETH"}, {0xD1, u"Ntilde"}, {0xD2, u"Ograve"}, {0xD3, u"Oacute"}, {0xD4, u"Ocirc"}, {0xD5, u"Otilde"},
    {0xD6, u"Ouml"}, {0xD7, u"times"}, {0xD8, u"Oslash"}, {0xD9, u"Ugrave"}, {0xDA, u"Uacute"}, {0xDB, u"Ucirc"},
    {0xDC, u"Uuml"}, {0xDD, u"Yacute"}, {0xDE, u"THORN"}, {0xDF, u"szlig"}, {0xE0, u"agrave"}, {0xE1, u"aacute"},
    {0xE2, u"acirc"}, {0xE3, u"atilde"}, {0xE4, u"auml"}, {0xE5, u"aring"}, {0xE6, u"aelig"}, {0xE7, u"ccedil"},
    {0xE8, u"egrave"}, {0xE9, u"eacute"}, {0xEA, u"ecirc"}, {0xEB, u"euml"}, {0xEC, u"igrave"}, {0xED, u"iacute"},
    {0xEE, u"icirc"}, {0xEF, u"iuml"}, {0xF0, u"eth"}, {0xF1, u"ntilde"}, {0xF2, u"ograve"}, {0xF3, u"oacute"},
    {0xF4, u"ocirc"}, {0xF5, u"otilde"}, {0xF6, u"ouml"}, {0xF7, u"divide"}, {0xF8, u"oslash"}, {0xF9, u"ugrave"},
    {0xFA, u"uacute"}, {0xFB, u"ucirc"}, {0xFC, u"uuml"}, {0xFD, u"yacute"}, {0xFE, u"thorn"}, {0xFF, u"yuml"},
    {0x152, u"OElig"}, {0x153, u"oelig"}, {0x160, u"Scaron"}, {0x161, u"scaron"}, {0x178, u"Yuml"}, {0x192, u"fnof"},
    {0x2C6, u"circ"}, {0x2DC, u"tilde"}, {0x391, u"Alpha"}, {0x392, u"Beta"}, {0x393, u"Gamma"}, {0x394, u"Delta"},
    {0x395, u"Epsilon"}, {0x396, u"Zeta"}, {0x397, u"Eta"}, {0x398, u"Theta"}, {0x399, u"Iota"}, {0x39A, u"Kappa"},
    {0x39B, u"Lambda"}, {0x39C, u"Mu"}, {0x39D, u"Nu"}, {0x39E, u"Xi"}, {0x39F, u"Omicron"}, {0x3A0, u"Pi"},
    {0x3A1, u"Rho"}, {0x3A3, u"Sigma"}, {0x3A4, u"Tau"}, {0x3A5, u"Upsilon"}, {0x3A6, u"Phi"}, {0x3A7, u"Chi"},
    {0x3A8, u"Psi"}, {0x3A9, u"Omega"}, {0x3B1, u"alpha"}, {0x3B2, u"beta"}, {0x3B3, u"gamma"}, {0x3B4, u"delta"},
    {0x3B5, u"epsilon"}, {0x3B6, u"zeta"}, {0x3B7, u"eta"}, {0x3B8, u"theta"}, {0x3B9, u"iota"}, {0x3BA, u"kappa"},
    {0x3BB, u"lambda"}, {0x3BC, u"mu"}, {0x3BD, u"nu"}, {0x3BE, u"xi"}, {0x3BF, u"omicron"}, {0x3C0, u"pi"},
    {0x3C1, u"rho"}, {0x3C2, u"sigmaf"}, {0x3C3, u"sigma"}, {0x3C4, u"tau"}, {0x3C5, u"upsilon"}, {0x3C6, u"phi"},
    {0x3C7, u"chi"}, {0x3C8, u"psi"}, {0x3C9, u"omega"}, {0x3D1, u"thetasym"}, {0x3D2, u"upsih"}, {0x3D6, u"piv"},
    {0x2002, u"ensp"}, {0x2003, u"emsp"}, {0x2009, u"thinsp"}, {0x200C, u"zwnj"}, {0x200D, u"zwj"}, {0x200E, u"lrm"},
    {0x200F, u"rlm"}, {0x2013, u"ndash"}, {0x2014, u"mdash"}, {0x2018, u"lsquo"}, {0x2019, u"rsquo"},
    {0x201A, u"sbquo"}, {0x201C, u"ldquo"}, {0x201D, u"rdquo"}, {0x201E, u"bdquo"}, {0x2020, u"dagger"},
    {0x2021, u"Dagger"}, {0x2022, u"bull"}, {0x2026, u"hellip"}, {0x2030, u"permil"}, {0x2032, u"prime"},
    {0x2033, u"Prime"}, {0x2039, u"lsaquo"}, {0x203A, u"rsaquo"}, {0x203E, u"oline"}, {0x2044, u"frasl"},
    {0x20AC, u"euro"}, {0x2111, u"image"}, {0x2118, u"weierp"}, {0x211C, u"real"}, {0x2122, u"trade"},
    {0x2135, u"alefsym"}, {0x2190, u"larr"}, {0x2191, u"uarr"}, {0x2192, u"rarr"}, {0x2193, u"darr"},
    {0x2194, u"harr"}, {0x21B5, u"crarr"}, {0x21D0, u"lArr"}, {0x21D1, u"uArr"}, {0x21D2, u"rArr"}, {0x21D3, u"dArr"},
    {0x21D4, u"hArr"}, {0x2200, u"forall"}, {0x2202, u"part"}, {0x2203, u"exist"}, {0x2205, u"empty"},
    {0x2207, u"nabla"}, {0x2208, u"isin"}, {0x2209, u"notin"}, {0x220B, u"ni"}, {0x220F, u"prod"}, {0x2211, u"sum"},
    {0x2212, u"minus"}, {0x2217, u"lowast"}, {0x221A, u"radic"}, {0x221D, u"prop"}, {0x221E, u"infin"},
    {0x2220, u"ang"}, {0x2227, u"and"}, {0x2228, u"or"}, {0x2229, u"cap"}, {0x222A, u"cup"}, {0x222B, u"int"},
    {0x2234, u"there4"}, {0x223C, u"sim"}, {0x2245, u"cong"}, {0x2248, u"asymp"}, {0x2260, u"ne"}, {0x2261, u"equiv"},
    {0x2264, u"le"}, {0x2265, u"ge"}, {0x2282, u"sub"}, {0x2283, u"sup"}, {0x2284, u"nsub"}, {0x2286, u"sube"},
    {0x2287, u"supe"}, {0x2295, u"oplus"}, {0x2297, u"otimes"}, {0x22A5, u"perp"}, {0x22C5, u"sdot"},
    {0x2308, u"lceil"}, {0x2309, u"rceil"}, {0x230A, u"lfloor"}, {0x230B, u"rfloor"}, {0x2329, u"lang"},
    {0x232A, u"rang"}, {0x25CA, u"loz"}, {0x2660, u"spades"}, {0x2663, u"clubs"}, {0x2665, u"hearts"},
    {0x2666, u"diams"},
};
// clang-format on

}
