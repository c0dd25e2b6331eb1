/* What only the web page reads. docs/story.md has the JSON. */
#pragma once

#include "daemon/feed/document.h"

/*
 * Inside a reading transaction: appends what a WATCH of the id shows, and to `sources` the ids
 * under which news would change that. False when the store failed or memory ran out.
 */
bool write_page_story(struct store *store, struct library *library, const struct id *id,
                      struct buffer *out, struct buffer *sources);

document_reader read_names, read_claims;
