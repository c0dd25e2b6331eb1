/* Reads a module's answers. Private to validator/. */
#pragma once

#include "base/json.h"
#include "validator/judgement.h"

/*
 * A reader at the member that a path such as "end.terminal" leads to. If there is none, every read
 * from it fails.
 */
struct json answer_member(struct json object, const char *path);

/* A string member that needs no escapes; `bytes` is NULL if there is none. */
struct text answer_text(struct json object, const char *path);
bool answer_number(struct json object, const char *path, uint64_t *number);
bool answer_verdict(struct json verdict, struct claim *claim);

/* The whole answer, once it is known to be one JSON value. */
struct json answer_open(struct text answer);
