/* The rule systems held. Fill a library on one thread; once shared, it never changes. */
#pragma once

#include "validator/kernel_query.h"

struct library;

/* Holds the reference rules under both their published names. NULL when out of memory. */
struct library *library_create(void);

/* Safe on any thread. The last release frees it, and waits for its modules to stop. */
struct library *library_retain(struct library *library);
void library_release(struct library *library); /* NULL is fine */

/* What a module's answer to `describe` says. */
struct module_description {
    char game[33];
    uint32_t max_step;
    uint32_t candidate_cap;  /* 0 when it gives none */
    struct buffer positions; /* "first/second", then its FEEN, each terminated */
};

/* A WebAssembly module, which runs somewhere else. */
struct module {
    struct id digest;
    char fault[200]; /* why it cannot be used; "" if it can */
    struct module_description description;
    kernel_answer *answer; /* called with the module itself, on any thread */
    void (*destroy)(struct module *module);
};

/* A rule system under one of its names. */
struct held_rules {
    bool manifest; /* `id` is a manifest's digest, not a Rule System event's id */
    struct id id;
    const struct sanki_rules *rules; /* NULL when only its module can run it */
    bool names_module;               /* in the manifest's kernel.reference */
    struct id module;
    const char *origin; /* "built-in", "configuration" or "file" */
};

/* Each takes over the rules or the module, even when it returns false: out of memory. */
bool library_add_reference(struct library *library, const struct id *rule_system);
bool library_add_manifest(struct library *library, const struct id *digest,
                          struct sanki_rules *rules, const struct id *module);
bool library_add_module(struct library *library, struct module *module);

/* Keeps a manifest or a movement table, to be served. What has no digest is passed over. */
bool library_add_document(struct library *library, struct text saved);

/* In the spelling that the digest is of; empty when it is not held. */
struct text library_document(const struct library *library, const struct id *digest);

/* Has a module that is held judge in place of the reference rules. */
void library_substitute(struct library *library, struct module *module);

/* NULL past the last. */
const struct held_rules *library_rules(const struct library *library, size_t index);
struct module *library_module(const struct library *library, size_t index);

/* NULL when it is not held. */
const struct held_rules *library_find(const struct library *library, bool manifest,
                                      const struct id *id);
struct module *library_find_module(const struct library *library, const struct id *digest);
