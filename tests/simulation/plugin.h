/* strfry's one writer, which works in order, and the receipts of the plugin that it asks. */
#pragma once

#include "tests/simulation/game.h"

void plugin_begin(void);
void plugin_finish(void);

/* The daemon's descriptor of the receipts, or -1 in another deployment. */
int plugin_receipt_file(void);

/* False while strfry is down, or runs without it. */
bool plugin_runs(void);
uint32_t plugin_process(void);

/* When the writer has stored all that it has taken. */
int64_t plugin_writer_free_ms(void);

/* Has the relay store or refuse it, in its turn. */
void plugin_receive(struct post *post);

int64_t plugin_first_started_ms(void);
