#include "daemon/follow/reissue.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HASHES_A_TICK = 256
};

struct reissue {
    struct timers *timers;
    const struct signer *signer;
    struct event draft;
    unsigned difficulty;
    struct query *query;
    bool held;
};

static bool make_draft(struct reissue *reissue, const struct event *event)
{
    struct event *draft = &reissue->draft;
    event_begin(draft);
    draft->kind = event->kind;
    draft->pubkey = *signer_pubkey(reissue->signer);
    draft->created_at = event->created_at;
    for (const struct tag *tag = event->tags; tag < event->tags + event->tag_count; tag++) {
        if (tag_is(tag, "nonce"))
            continue;
        event_open_tag(draft);
        for (size_t i = 0; i < tag->count; i++)
            event_add_item(draft, tag->items[i]);
    }
    char target[12];
    snprintf(target, sizeof target, "%u", reissue->difficulty);
    if (reissue->difficulty > 0)
        event_add_tag(draft, "nonce", "1000000000", target, NULL);
    return event_end(draft, event->content);
}

static void note_held(void *reissue, const struct event *event)
{
    (void)event;
    ((struct reissue *)reissue)->held = true;
}

/* An earlier try may have been stored with its OK lost, and a second date would publish twice. */
static bool ask_whether_held(struct reissue *reissue, struct queries *queries, const struct id *id)
{
    struct query_plan plan = {{.empty_pages_believed = 1},
                              .hindrance = HINDERS_NOTHING,
                              .submits_from = FOREVER,
                              .found = note_held,
                              .owner = reissue};
    if (!(reissue->query = query_create(queries, &plan)))
        return false;
    struct paging *paging = query_paging(reissue->query);
    struct selection selection = {.until = FOREVER};
    buffer_add(paging_pool(paging), id, sizeof *id);
    selection.lists[LIST_IDS] = slice_close(paging_pool(paging), 0);
    paging_add(paging, selection, false);
    return true;
}

struct reissue *reissue_create(struct timers *timers, struct queries *queries,
                               const struct signer *signer, const struct event *event,
                               unsigned difficulty, bool too_old)
{
    struct reissue *reissue = malloc(sizeof *reissue);
    if (!reissue)
        return NULL;
    *reissue = (struct reissue){timers, signer, .difficulty = difficulty};
    if (make_draft(reissue, event) && (!too_old || ask_whether_held(reissue, queries, &event->id)))
        return reissue;
    reissue_destroy(reissue);
    return NULL;
}

void reissue_destroy(struct reissue *reissue)
{
    if (!reissue)
        return;
    query_destroy(reissue->query);
    event_finish(&reissue->draft);
    free(reissue);
}

/* Counts in place. Ten digits outlast any difficulty that we take on. */
static void next_nonce(struct event *draft)
{
    struct text counter = draft->tags[draft->tag_count - 1].items[1];
    char *digits = draft->strings.bytes + (counter.bytes - draft->strings.bytes);
    for (size_t i = counter.size; i-- > 0 && ++digits[i] > '9';)
        digits[i] = '0';
}

static enum reissue_state mine(struct reissue *reissue)
{
    struct event *draft = &reissue->draft;
    timers_wake(reissue->timers);
    for (int turn = 0; turn < HASHES_A_TICK; turn++) {
        if (!event_hash(draft, &draft->id))
            return REISSUE_FAILED;
        if (id_leading_zero_bits(&draft->id) >= reissue->difficulty)
            return signer_sign(reissue->signer, draft) ? REISSUE_SIGNED : REISSUE_FAILED;
        next_nonce(draft);
    }
    return REISSUE_WORKING;
}

enum reissue_state reissue_advance(struct reissue *reissue)
{
    struct query *query = reissue->query;
    if (!query)
        return mine(reissue);
    if (query_state(query) == QUERY_RUNNING)
        return REISSUE_WORKING;
    if (reissue->held)
        return REISSUE_NEEDLESS;
    if (query_state(query) == QUERY_FAILED || paging_outcome(query_paging(query))->cut)
        return REISSUE_FAILED;
    query_destroy(query);
    reissue->query = NULL;
    /* Our reading of its clock is up to a second behind. */
    uint64_t fresh = (uint64_t)timers_relay_time(reissue->timers) + 1;
    if (fresh > reissue->draft.created_at)
        reissue->draft.created_at = fresh;
    return mine(reissue);
}

const struct event *reissue_event(const struct reissue *reissue)
{
    return &reissue->draft;
}
