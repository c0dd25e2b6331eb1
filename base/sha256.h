#pragma once

#include "base/hex.h"

struct id sha256(const void *bytes, size_t size);
