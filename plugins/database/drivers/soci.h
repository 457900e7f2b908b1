#pragma once

// Debian builds SOCI with bindings for Boost's types, whose headers are not needed here.
#include <soci/soci-config.h>
#undef SOCI_HAVE_BOOST
#include <soci/session.h>
