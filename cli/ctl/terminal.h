/* Text for people. Strangers wrote some of it, so control characters are always escaped. */
#pragma once

#include "base/buffer.h"
#include "nostr/nip19.h"

#include <cJSON.h>
#include <stdio.h>

/* Both end the line. The escapes are JSON's, so JSON keeps its meaning. */
void print_line(FILE *stream, struct text text);
void say(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A label, and its value in a column. */
void say_field(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A line that redraws itself, if standard error is a terminal. Other output erases it. */
void show_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Members by a path such as "queues.agenda". What is absent or null is NULL, "" or -1. */
const cJSON *item_at(const cJSON *object, const char *path);
const char *string_at(const cJSON *object, const char *path);
long long number_at(const cJSON *object, const char *path);

/* Returned by value, so that spell_time(t).text can be an argument. Negative numbers give "-". */
struct spelling {
    char text[64];
};

struct spelling spell_time(long long unix_time);
struct spelling spell_duration(long long seconds);
struct spelling spell_size(long long bytes);

/* The npub of a key in hex. */
struct npub spell_key(const char *hex);

/* "checkmate 100-0", from an object with a status and a result. */
struct spelling spell_verdict(const cJSON *verdict);
