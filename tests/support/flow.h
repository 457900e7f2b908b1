#pragma once

#include "samovar/testing.h"
