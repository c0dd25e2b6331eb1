#include "storage/lookup.h"

#include "storage/judgements.h"
#include "storage/sql.h"
#include "storage/subjects.h"

enum {
    LATEST_CONSIDERED = 1000 /* so that a flood of Conclusions doesn't slow a look-up */
};

static int64_t leading_judgement(struct store *store, int64_t session)
{
    int64_t canonical = store_session(store, session).result_conclusion;
    if (canonical)
        return canonical;
    return sql_number(store,
                      "SELECT no FROM (SELECT no, reason, created_at FROM judgements"
                      " WHERE session = ? ORDER BY no DESC LIMIT ?)"
                      " ORDER BY reason = ?, created_at DESC, no DESC LIMIT 1",
                      ARGS(INT(session), INT(LATEST_CONSIDERED), INT(REASON_NOT_A_PLAYER)));
}

struct lookup store_look_up(struct store *store, const struct id *id)
{
    struct judgement_record record = store_judgement(store, id, NULL);
    struct lookup lookup = {.conclusion = record.no, .session = *id, .judgement = record.no};
    if (lookup.conclusion)
        store_subject_id(store, record.session, &lookup.session);
    struct subject subject = store_subject(store, &lookup.session);
    lookup.sealed = subject.sealed;
    if (!lookup.conclusion && subject.no)
        lookup.judgement = leading_judgement(store, subject.no);
    lookup.found = lookup.judgement ||
                   sql_number(store, "SELECT 1 FROM sessions WHERE no = ?", ARGS(INT(subject.no)));
    return lookup;
}

bool store_is_playing(struct store *store, const struct id *session, const struct id *pubkey)
{
    return sql_number(store,
                      "SELECT ?2 IN (first, second) FROM subjects JOIN sessions USING (no)"
                      " WHERE id = ?1 AND NOT (sealed OR result_conclusion)",
                      ARGS(ID(session), ID(pubkey)));
}
