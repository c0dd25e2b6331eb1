#include "modules/brief.h"

#include "base/sha256.h"

#include <stdlib.h>

static int ply_order(const void *one, const void *other)
{
    const struct sanki_ply *a = one;
    const struct sanki_ply *b = other;
    if (a->timing != b->timing)
        return a->timing < b->timing ? -1 : 1;
    return memcmp(a->id, b->id, sizeof a->id);
}

static bool play_copy(struct brief *brief, const struct sanki_session *from, uint64_t last_cutoff)
{
    buffer_add(&brief->position, from->position, from->position_size);
    buffer_add(&brief->periods, from->periods, from->period_count * sizeof *from->periods);
    for (size_t i = 0; i < from->ply_count; i++) {
        if (from->plies[i].timing > last_cutoff)
            continue;
        buffer_add(&brief->plies, &from->plies[i], sizeof *from->plies);
        buffer_add(&brief->contents, from->plies[i].content, from->plies[i].content_size);
    }
    if (brief->position.failed || brief->periods.failed || brief->plies.failed ||
        brief->contents.failed)
        return false;

    struct sanki_ply *plies = (struct sanki_ply *)brief->plies.bytes;
    struct sanki_session *play = &brief->query.play;
    play->position = brief->position.bytes;
    play->periods = (const struct sanki_period *)brief->periods.bytes;
    play->plies = plies;
    play->ply_count = brief->plies.size / sizeof *plies;
    for (size_t i = 0, at = 0; i < play->ply_count; at += plies[i++].content_size)
        plies[i].content = brief->contents.bytes + at;
    if (play->ply_count > 1)
        qsort(plies, play->ply_count, sizeof *plies, ply_order);
    return true;
}

static struct id digest_add(const struct id *digest, const uint8_t id[32], uint64_t number)
{
    struct id parts[3] = {*digest};
    memcpy(&parts[1], id, sizeof parts[1]);
    memcpy(&parts[2], &number, sizeof number);
    return sha256(parts, 2 * sizeof *parts + sizeof number);
}

/* Ids fix the terms and the contents, so only the timings need adding. */
static void keys_make(struct brief *brief)
{
    const struct kernel_query *query = &brief->query;
    const struct sanki_session *play = &query->play;
    struct id evidence =
        digest_add(&(struct id){{query->wants_chain}}, query->session.bytes, play->start);
    for (size_t i = 0, next = 0; i < query->question_count; i++) {
        const struct question *question = &query->questions[i];
        for (; next < play->ply_count && play->plies[next].timing <= question->cutoff; next++)
            evidence = digest_add(&evidence, play->plies[next].id, play->plies[next].timing);
        brief->keys[i] =
            digest_add(&evidence, query->players[question->invoker].bytes, question->cutoff);
    }
}

struct brief *brief_create(const struct kernel_query *query)
{
    struct brief *brief = calloc(1, sizeof *brief);
    if (!brief)
        return NULL;
    size_t count = query->question_count;
    brief->query = *query;
    brief->query.chain = (struct chain){0};
    brief->query.questions = calloc(count, sizeof *query->questions);
    brief->keys = calloc(count, sizeof *brief->keys);
    if (!brief->query.questions || !brief->keys ||
        !play_copy(brief, &query->play, query->questions[count - 1].cutoff)) {
        brief_destroy(brief);
        return NULL;
    }
    memcpy(brief->query.questions, query->questions, count * sizeof *query->questions);
    keys_make(brief);
    return brief;
}

size_t brief_size(const struct brief *brief)
{
    return brief->periods.capacity + brief->plies.capacity + brief->contents.capacity;
}

void brief_shrink(struct brief *brief)
{
    brief->query.play = (struct sanki_session){0};
    buffer_finish(&brief->position);
    buffer_finish(&brief->periods);
    buffer_finish(&brief->plies);
    buffer_finish(&brief->contents);
}

void brief_destroy(struct brief *brief)
{
    if (!brief)
        return;
    brief_shrink(brief);
    buffer_finish(&brief->query.chain.timings);
    free(brief->query.questions);
    free(brief->keys);
    free(brief);
}

size_t brief_recall(struct brief *brief, const struct brief *earlier)
{
    const struct question *known = earlier ? earlier->query.questions : NULL;
    size_t known_count = earlier ? earlier->query.question_count : 0;
    size_t open = 0;
    for (size_t i = 0, next = 0; i < brief->query.question_count; i++) {
        struct question *question = &brief->query.questions[i];
        while (next < known_count && known[next].cutoff < question->cutoff)
            next++;
        for (size_t j = next; j < known_count && known[j].cutoff == question->cutoff; j++) {
            if (!id_equal(&earlier->keys[j], &brief->keys[i]))
                continue;
            question->answer = known[j].answer;
            question->verdict = known[j].verdict;
        }
        open += question->answer == ANSWER_NONE;
    }
    return open;
}
