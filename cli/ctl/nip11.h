/* What players' clients find at a timing relay's public URL. */
#pragma once

#include "cli/ctl/fetch.h"
#include "validator/admission.h"

#include <cJSON.h>

/* The window of the plugin on that relay of the status document. False if none has been seen. */
bool nip11_plugin_window(const cJSON *relay, struct window *window);

/*
 * Whether the document at the URL advertises that window, and that key in hex as `self` unless it
 * is NULL.
 */
bool nip11_check(const char *url, struct window window, const char *self,
                 struct fetch_failure *failure);
