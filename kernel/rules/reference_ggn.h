/* The movement tables of Sashité's three variants, generated from a description of the pieces. */
#pragma once

#include "base/buffer.h"

/* Appends the canonical GGN document of a style letter, or nothing if it is no reference style. */
void reference_ggn(struct buffer *out, unsigned style);
