/* The file of receipts in memory, which spares each event three system calls of strfry's time. */
#pragma once

#include "storage/receipt_file.h"

/* {0} maps nothing. */
struct mapping {
    struct receipt_header *header;
    int64_t room; /* the records that the file has space for */
};

/* Maps the file if that is still to do, and has it grow ahead of the writing. Hold its lock. */
void mapping_extend(struct mapping *mapping, int file);

/* Hold the file's lock. After false, receipt_file_append() may still do it, or say why not. */
bool mapping_append(struct mapping *mapping, const struct receipt *receipt);

void mapping_finish(struct mapping *mapping);
