#pragma once

/// Marks the namespace block of a public header: the library exports what it declares, and nothing else.
#define SAMOVAR_API [[gnu::visibility("default")]]
