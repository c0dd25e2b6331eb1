#include "tests/simulation/oracle.h"

#include "storage/judgements.h"
#include "tests/simulation/check.h"
#include "validator/dump.h"

struct publication {
    bool made;
    struct id id;
};

static const struct judgement *judgement_at(const struct oracle *oracle, size_t index)
{
    return (const struct judgement *)oracle->judgements.bytes + index;
}

static struct publication *publication_at(const struct oracle *oracle, size_t index)
{
    return (struct publication *)oracle->publications.bytes + index;
}

void oracle_init(struct oracle *oracle, const struct relay *relay, struct library *library)
{
    struct dump *dump = dump_create(0);
    struct ruling ruling = {0};
    *oracle = (struct oracle){0};
    REQUIRE(dump);
    for (size_t i = 0; i < relay->held_count; i++)
        REQUIRE(dump_add(dump, &relay->held[i].event));
    struct archive archive = dump_archive(dump);
    for (size_t i = 0; dump_session(dump, i); i++) {
        REQUIRE(judge_session(&archive, library, dump_session(dump, i), &ruling));
        for (size_t j = 0; j < ruling.count; j++) {
            REQUIRE(id_map_put(&oracle->places, &ruling.judgements[j].conclusion,
                               oracle->places.count + 1));
            buffer_add(&oracle->judgements, &ruling.judgements[j], sizeof(struct judgement));
            buffer_add(&oracle->publications, &(struct publication){0}, sizeof(struct publication));
        }
    }
    REQUIRE(oracle->places.count > 0);
    ruling_finish(&ruling);
    dump_destroy(dump);
}

void oracle_finish(struct oracle *oracle)
{
    buffer_finish(&oracle->judgements);
    buffer_finish(&oracle->publications);
    id_map_finish(&oracle->places);
}

static unsigned kind_due(const struct judgement *judgement)
{
    if (judgement->reason == REASON_CANONICAL)
        return KIND_RESULT;
    return reason_accuses(judgement->reason) ? KIND_LABEL : 0;
}

static size_t place_of_conclusion(const struct oracle *oracle, const struct event *published)
{
    size_t place = 0;
    struct id id;
    for (size_t i = 0; i < published->tag_count && !place; i++)
        if (tag_is(&published->tags[i], "e") && id_parse(&id, tag_item(&published->tags[i], 1)))
            place = id_map_get(&oracle->places, &id);
    return place;
}

bool oracle_allows(struct oracle *oracle, const struct event *published)
{
    size_t place = place_of_conclusion(oracle, published);
    struct buffer truth = {0};
    bool allowed = false;
    if (place) {
        struct publication *publication = publication_at(oracle, place - 1);
        judgement_write(judgement_at(oracle, place - 1), &truth);
        allowed = !publication->made &&
                  published->kind == kind_due(judgement_at(oracle, place - 1)) &&
                  text_equal(published->content, buffer_text(&truth));
        *publication = (struct publication){true, published->id};
    }
    if (!allowed)
        printf("published, as kind %u: %.*s\nverify says: %s\n", published->kind,
               (int)published->content.size, published->content.bytes, buffer_string(&truth));
    buffer_finish(&truth);
    return allowed;
}

static bool was_written(const struct relay *relay, const struct id *id)
{
    const struct id *written = (const struct id *)relay->written.bytes;
    for (size_t i = 0; i < relay->written.size / sizeof *written; i++)
        if (id_equal(&written[i], id))
            return true;
    return false;
}

bool oracle_is_met(const struct oracle *oracle, struct store *store, const struct relay *relay,
                   bool explain)
{
    struct buffer json = {0};
    bool met = true;
    store_begin_reading(store);
    for (size_t i = 0; i < oracle->places.count && met; i++) {
        const struct judgement *truth = judgement_at(oracle, i);
        const struct publication *publication = publication_at(oracle, i);
        buffer_clear(&json);
        struct judgement_record dump = store_judgement(store, &truth->conclusion, &json);
        met = dump.no && dump.reason == truth->reason &&
              publication->made == (kind_due(truth) != 0) &&
              (kind_due(truth) != KIND_LABEL || was_written(relay, &publication->id));
        if (!met && explain)
            printf("%s should be %s and published; it is: %s\n", id_hex(&truth->conclusion).text,
                   reason_name(truth->reason), buffer_string(&json));
    }
    REQUIRE(store_commit(store));
    buffer_finish(&json);
    return met;
}
