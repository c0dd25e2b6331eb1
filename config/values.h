/* Values as an operator types them, in the configuration file or on a command line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool value_switch(bool *on, const char *text);
bool value_count(int64_t *count, const char *text);

/* Seconds, from "90", "15m", "12 hours" and the like. */
bool value_duration(int64_t *seconds, const char *text);

/* Bytes, from "4096", "256M", "2 GiB" and the like. Units are powers of 1024. */
bool value_size(int64_t *bytes, const char *text);

/* A Unix time, from itself or from "2027-01-01" with an optional time of day, in UTC. */
bool value_time(int64_t *seconds, const char *text);
