#include "daemon/feed/session_documents.h"

#include "daemon/feed/bounds.h"
#include "storage/archive.h"
#include "storage/export.h"
#include "storage/judgements.h"
#include "storage/lookup.h"

#include <libwebsockets.h>

#define NO_SUCH_ID "no Conclusion or session with this id is known here"

void read_judgement(struct document *document, struct store *store)
{
    struct lookup lookup = store_look_up(store, &document->id);
    if (!store_judgement_json(store, lookup.judgement, &document->body))
        document_refuse(document, HTTP_STATUS_NOT_FOUND,
                        lookup.found ? "this session has no Conclusion yet" : NO_SUCH_ID);
    buffer_add_char(&document->body, '\n');
}

static void read_whole_session(struct document *document, struct store *store, bool as_story)
{
    struct lookup lookup = store_look_up(store, &document->id);
    if (!lookup.found) {
        document_refuse(document, HTTP_STATUS_NOT_FOUND, NO_SUCH_ID);
        return;
    }
    if (lookup.sealed) {
        document_refuse(document, HTTP_STATUS_GONE,
                        "this session's events were pruned; only its judgements are kept");
        return;
    }
    if (as_story) {
        struct store_archive archive;
        store_archive_init(&archive, store);
        if (!judge_story(&archive.archive, document->library, &lookup.session,
                         lookup.conclusion ? &document->id : NULL, STORY_FULL, &document->body))
            store_fail(store, "out of memory");
        store_archive_finish(&archive);
    } else {
        store_export_session(store, document->library, &lookup.session, '\n', DOCUMENT_SIZE_MAX,
                             &document->body);
        buffer_add_string(&document->body, document->body.size > 0 ? "\n" : "");
    }
    if (document->body.size > DOCUMENT_SIZE_MAX)
        document_refuse(document, HTTP_STATUS_FORBIDDEN,
                        "this session is too large to serve; the operator can export it");
}

void read_story(struct document *document, struct store *store)
{
    read_whole_session(document, store, true);
}

void read_evidence(struct document *document, struct store *store)
{
    read_whole_session(document, store, false);
}
