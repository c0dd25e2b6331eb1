/* The files of page/, which embed-page turns into C at build time. */
#pragma once

#include <stddef.h>

struct page_file {
    const char *path; /* NULL after the last */
    const char *type;
    const unsigned char *bytes;
    size_t size;
};

extern const struct page_file page_files[];
