#include "validator/module.h"

#include "validator/module_answer.h"
#include "validator/tags.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool positions_read(struct buffer *positions, struct json json)
{
    struct json_string pairing;
    struct json_string position;
    for (bool more = json_object(&json, &pairing); more; more = json_next_member(&json, &pairing)) {
        if (!json_string(&json, &position) || pairing.escaped || position.escaped)
            return false;
        buffer_add(positions, pairing.raw.bytes, pairing.raw.size);
        buffer_add_char(positions, '\0');
        buffer_add(positions, position.raw.bytes, position.raw.size);
        buffer_add_char(positions, '\0');
    }
    return !json.error && !positions->failed && positions->size > 0;
}

bool module_describe(struct module *module, struct module_line line)
{
    struct module_description *description = &module->description;
    struct json answer = answer_open(line.call(line.context, text_of("{\"op\":\"describe\"}")));
    struct text game = answer_text(answer, "game");
    uint64_t max_step;
    uint64_t cap;
    if (!text_is(answer_text(answer, "abi"), SANKI_ABI_ID) || !is_identifier(game) ||
        !answer_number(answer, "max_step", &max_step) || max_step > MODULE_STEP_MAX ||
        !positions_read(&description->positions, answer_member(answer, "positions"))) {
        snprintf(module->fault, sizeof module->fault,
                 "it does not answer describe as " SANKI_ABI_ID " prescribes");
        return false;
    }
    memcpy(description->game, game.bytes, game.size);
    description->max_step = (uint32_t)max_step;
    if (answer_number(answer, "parameters.session.candidate_cap", &cap) &&
        cap <= SANKI_CANDIDATE_CAP_MAX)
        description->candidate_cap = (uint32_t)cap;
    return true;
}

struct exchange {
    struct module_line line;
    struct kernel_query *query;
    uint64_t last_cutoff;
    struct buffer sent; /* pointers to the Plies that requests hold */
    bool selected;      /* those are one for each slot, in play order */
    struct buffer request;
    size_t preamble_size; /* of the part that requests about the session share */
    bool out_of_memory;
};

static struct json call(struct exchange *exchange)
{
    exchange->out_of_memory |= exchange->request.failed;
    return answer_open(
        exchange->request.failed
            ? text_of("")
            : exchange->line.call(exchange->line.context, buffer_text(&exchange->request)));
}

static size_t sent_count(const struct exchange *exchange)
{
    return exchange->sent.size / sizeof(const struct sanki_ply *);
}

static const struct sanki_ply *sent_ply(const struct exchange *exchange, size_t index)
{
    return ((const struct sanki_ply **)exchange->sent.bytes)[index];
}

enum attempt {
    ATTEMPT_LEGAL,
    ATTEMPT_ILLEGAL,
    ATTEMPT_FAILED
};

static enum attempt attempt(struct exchange *exchange, struct buffer *position,
                            const struct sanki_ply *ply)
{
    struct buffer *out = &exchange->request;
    buffer_clear(out);
    buffer_add_string(out, "{\"op\":\"apply\",\"position\":");
    buffer_add_json_string(out, buffer_text(position));
    buffer_add_string(out, ",\"move\":");
    buffer_add_json_string(out, (struct text){ply->content, ply->content_size});
    buffer_add_char(out, '}');
    struct json answer = call(exchange);
    struct text next = answer_text(answer, "position");
    if (!next.bytes)
        return text_is(answer_text(answer, "error.code"), "illegal") ? ATTEMPT_ILLEGAL
                                                                     : ATTEMPT_FAILED;
    position->size = 0;
    buffer_add(position, next.bytes, next.size);
    return ATTEMPT_LEGAL;
}

/* Selection, slot by slot, with the module judging legality: no flood enlarges any request. */
static bool plies_select(struct exchange *exchange, const struct module_description *description)
{
    const struct sanki_session *play = &exchange->query->play;
    struct sanki_slots *slots =
        sanki_slots_create(play->plies, play->ply_count, play->start, description->max_step);
    struct buffer position = {0};
    buffer_add(&position, play->position, play->position_size);
    uint64_t boundary = play->start;
    enum attempt outcome = slots ? ATTEMPT_LEGAL : ATTEMPT_FAILED;
    for (size_t slot = 0; outcome == ATTEMPT_LEGAL; slot++) {
        size_t candidates[2 * SANKI_CANDIDATE_CAP_MAX];
        size_t count =
            sanki_slots_candidates(slots, slot, boundary, description->candidate_cap, candidates);
        outcome = ATTEMPT_ILLEGAL;
        for (size_t i = 0; i < count && outcome == ATTEMPT_ILLEGAL; i++) {
            const struct sanki_ply *ply = &play->plies[candidates[i]];
            if (ply->timing > exchange->last_cutoff ||
                (outcome = attempt(exchange, &position, ply)) != ATTEMPT_LEGAL)
                continue;
            buffer_add(&exchange->sent, &ply, sizeof(const struct sanki_ply *));
            boundary = ply->timing > boundary ? ply->timing : boundary;
        }
    }
    exchange->out_of_memory |= !slots || position.failed;
    exchange->selected = true;
    sanki_slots_destroy(slots);
    buffer_finish(&position);
    return outcome != ATTEMPT_FAILED;
}

static bool plies_choose(struct exchange *exchange, const struct module_description *description)
{
    const struct sanki_session *play = &exchange->query->play;
    for (const struct sanki_ply *ply = play->plies; ply < play->plies + play->ply_count; ply++)
        if (ply->timing >= play->start && ply->timing <= exchange->last_cutoff)
            buffer_add(&exchange->sent, &ply, sizeof(const struct sanki_ply *));
    if (sent_count(exchange) <= MODULE_PLIES_MAX || description->candidate_cap == 0)
        return true;
    exchange->sent.size = 0;
    return plies_select(exchange, description);
}

static void add_period(struct buffer *out, const struct sanki_period *period)
{
    buffer_printf(out, "[%" PRIu64 ",%" PRIu64 ",", period->duration, period->increment);
    if (period->plies > 0)
        buffer_printf(out, "%" PRIu32 "]", period->plies);
    else
        buffer_add_string(out, "null]");
}

/* Timings are canonical already, so the session is put as a self-timed one. */
static void preamble_write(struct exchange *exchange)
{
    const struct kernel_query *query = exchange->query;
    struct buffer *out = &exchange->request;
    struct id_hex session = id_hex(&query->session);
    struct id_hex players[] = {id_hex(&query->players[0]), id_hex(&query->players[1])};
    buffer_clear(out);
    buffer_printf(out,
                  "{\"session\":{\"id\":\"%s\",\"first\":\"%s\",\"second\":\"%s\","
                  "\"timestamper\":null,\"start\":%" PRIu64 ",\"position\":",
                  session.text, players[0].text, players[1].text, query->play.start);
    buffer_add_json_string(out, (struct text){query->play.position, query->play.position_size});
    for (size_t i = 0; i < query->play.period_count; i++) {
        buffer_add_string(out, i == 0 ? ",\"time_control\":[" : ",");
        add_period(out, &query->play.periods[i]);
    }
    buffer_add_string(out, "]},\"attestations\":[],\"plies\":[");
    for (size_t i = 0; i < sent_count(exchange); i++) {
        const struct sanki_ply *ply = sent_ply(exchange, i);
        buffer_printf(out,
                      "%s{\"id\":\"%s\",\"signer\":\"%s\",\"session\":\"%s\",\"step\":%" PRIu32
                      ",\"draw\":%s,\"created_at\":%" PRIu64 ",\"content\":",
                      i > 0 ? "," : "", id_hex((const struct id *)ply->id).text,
                      players[ply->seat].text, session.text, ply->step,
                      ply->draw ? "true" : "false", ply->timing);
        buffer_add_json_string(out, (struct text){ply->content, ply->content_size});
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
    exchange->preamble_size = out->size;
}

static bool chain_read(struct exchange *exchange, struct chain *chain)
{
    exchange->request.size = exchange->preamble_size;
    buffer_printf(&exchange->request, ",\"op\":\"natural_state\",\"cutoff\":%" PRIu64 "}",
                  exchange->last_cutoff);
    struct json answer = call(exchange);
    struct json links = answer_member(answer, "chain");
    chain->ended = !answer_member(answer, "end.terminal").error;
    size_t slot = 0;
    for (bool more = json_array(&links); more; more = json_next_element(&links), slot++) {
        uint64_t timing;
        struct id id;
        if (slot == sent_count(exchange) || !answer_number(links, "at", &timing) ||
            timing > exchange->last_cutoff || !id_parse(&id, answer_text(links, "id")) ||
            (exchange->selected && memcmp(&id, sent_ply(exchange, slot)->id, sizeof id) != 0))
            return false;
        buffer_add(&chain->timings, &timing, sizeof timing);
        json_skip(&links, JSON_SKIP_DEPTH_MAX);
    }
    exchange->out_of_memory |= chain->timings.failed;
    /* A module that selects otherwise than we did would need the Plies that we left out. */
    return !links.error && (chain->ended || !exchange->selected || slot == sent_count(exchange));
}

/* A failure leaves the chain that goes with the earlier answers. */
static bool chain_ask(struct exchange *exchange)
{
    struct chain chain = {0};
    bool sound = chain_read(exchange, &chain);
    buffer_finish(sound ? &exchange->query->chain.timings : &chain.timings);
    if (sound)
        exchange->query->chain = chain;
    return sound;
}

static bool verdict_ask(struct exchange *exchange, struct question *question)
{
    exchange->request.size = exchange->preamble_size;
    buffer_printf(&exchange->request,
                  ",\"op\":\"verdict_at\",\"invoker\":\"%s\",\"cutoff\":%" PRIu64 "}",
                  seat_name(question->invoker), question->cutoff);
    return answer_verdict(answer_member(call(exchange), "verdict"), &question->verdict);
}

bool module_answer(const struct module *module, struct module_line line, struct kernel_query *query)
{
    struct exchange exchange = {.line = line,
                                .query = query,
                                .last_cutoff = query->questions[query->question_count - 1].cutoff};
    bool sound = !module->fault[0] && plies_choose(&exchange, &module->description);
    if (sound)
        preamble_write(&exchange);
    if (sound && (query->wants_chain || exchange.selected))
        sound = chain_ask(&exchange);
    for (size_t i = 0; i < query->question_count; i++) {
        struct question *question = &query->questions[i];
        sound = sound && verdict_ask(&exchange, question);
        question->answer = sound ? ANSWER_GIVEN : ANSWER_FAILED;
    }
    bool had_memory = !exchange.out_of_memory && !exchange.sent.failed;
    buffer_finish(&exchange.sent);
    buffer_finish(&exchange.request);
    return had_memory;
}
