/*
 * What the strfry plugin's receipts have told us. A run is a stretch of one process's records with
 * no break in it. A receipt is kept only until its event comes.
 */
#pragma once

#include "storage/receipt_file.h"
#include "storage/store.h"
#include "validator/ledger.h"

struct plugin_run {
    int64_t no; /* 0 until it is saved */
    int64_t process, count;
    int64_t since_ms, until_ms;
    int64_t serves_clients;
    int64_t relay;        /* whose plugin it is; 0 until a probe has shown that */
    int64_t past, future; /* its window; 0 until its first beat */
    char version[sizeof((struct receipt *)0)->beat.version];
};

/* Each is false when there is none. */
bool store_last_run(struct store *store, uint32_t process, struct plugin_run *run);
bool store_last_run_at(struct store *store, int64_t relay, struct plugin_run *run);

/* The next by its start, of the relay's runs that end at that time or later. Start from {0}. */
bool store_next_run_at(struct store *store, int64_t relay, int64_t from_ms, struct plugin_run *run);
void store_save_run(struct store *store, struct plugin_run *run);

/* Gives the process's runs to the relay, unless they are another's. */
void store_assign_process(struct store *store, uint32_t process, int64_t relay);

/* Gives the relay the runs that ended before then unassigned, if no other relay has a plugin. */
void store_assign_ended_runs(struct store *store, int64_t relay, int64_t before_ms);

/* The latest run since then of a relay's own plugin, if no probe has shown whose it is; else 0. */
int64_t store_unassigned_run(struct store *store, int64_t since_ms);

/* From when the relay has had the plugin; NEVER if it has none. */
int64_t store_receipts_since(struct store *store, int64_t relay);

void store_add_receipt(struct store *store, const struct receipt *receipt,
                       const struct plugin_run *run);
bool store_has_receipt(struct store *store, const struct id *id);

/*
 * Whether such an event was admitted by that time and never came, though its plugin went on: for a
 * minute, or until `now`. One that strfry lost as it ended does not count.
 */
bool store_misses_event(struct store *store, int64_t origin, int64_t admitted_by, int64_t now);

/* What an event's receipt said. */
struct receipt_match {
    bool found;
    bool from_client;
    int64_t at_ms;
};

/* Moves the event's receipt, if it has one that may be that relay's, onto the stored event. */
struct receipt_match store_match_receipt(struct store *store, int64_t relay, const struct id *id,
                                         int64_t event, int64_t now);
bool store_is_receipted(struct store *store, int64_t event);

/*
 * No probe can flush `sync`, `stream` or `router`, so their events are awaited one by one. This
 * gives up on those admitted before one time, or whose process has not run since another.
 */
void store_void_receipts(struct store *store, int64_t admitted_ms, int64_t ran_ms, int64_t now);

/* When the first was admitted that is awaited, or still was at that time; NEVER if none. */
int64_t store_first_awaited(struct store *store, int64_t since);

/* Drops the receipts and unassigned runs from before then. */
void store_expire_receipts(struct store *store, int64_t before_ms);
