/*
 * Writes this process's receipts, and twice a second that it runs. Nothing here can fail an event:
 * a record that is lost leaves a break in the count, by which the daemon knows.
 */
#pragma once

#include "storage/receipt_file.h"
#include "validator/admission.h"

struct receipts;

/* `path` is copied. NULL when out of memory. */
struct receipts *receipts_create(const char *path, struct window window);
void receipts_destroy(struct receipts *receipts); /* NULL is fine */

/* Around each of strfry's questions. The first tells whose process this is, and starts the beats.
 */
void receipts_begin(struct receipts *receipts, bool from_client);
void receipts_end(struct receipts *receipts, int64_t waited_ms);

void receipts_admit(struct receipts *receipts, const struct event *event);

/* Shows that the process runs at this moment, and returns its number. */
uint32_t receipts_answer_probe(struct receipts *receipts);
