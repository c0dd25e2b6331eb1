#include "kernel/abi/request.h"

#include "kernel/rules/canonical_json.h"
#include "kernel/rules/token.h"

#define COUNT_LIMIT ((uint64_t)1 << 31)

struct reader {
    struct json json;
    struct abi_request *request;
    size_t size;        /* of the whole text */
    const char *member; /* the one being read */
    bool in_session;
};

typedef void value_reader(struct reader *reader, void *out);

struct field {
    struct text name;
    value_reader *read;
    size_t offset;
};

/* clang-format off */
#define FIELD(type, name, read, member) \
    {{name, sizeof(name) - 1}, read, offsetof(struct type, member)}
/* clang-format on */

static void refuse_value(struct reader *reader, const char *why)
{
    struct abi_request *request = reader->request;
    if (reader->in_session) {
        json_fail(&reader->json, why);
    } else if (!request->late_fault) {
        request->late_fault = why;
        request->fault_member = reader->member;
    }
}

static uint64_t read_number(struct reader *reader, uint64_t least, uint64_t limit)
{
    struct json before = reader->json;
    struct text spelling;
    uint64_t value;
    if (!json_uint(&reader->json, &value)) {
        reader->json = before;
        json_integer(&reader->json, &spelling);
    } else if (value >= least && value < limit) {
        return value;
    }
    refuse_value(reader, "a number is out of range");
    return least;
}

static void read_time(struct reader *reader, void *out)
{
    *(uint64_t *)out = read_number(reader, 0, SANKI_TIME_LIMIT);
}

static void read_count(struct reader *reader, void *out)
{
    *(uint32_t *)out = (uint32_t)read_number(reader, 0, COUNT_LIMIT);
}

static void read_ordinal(struct reader *reader, void *out)
{
    *(uint32_t *)out = (uint32_t)read_number(reader, 1, COUNT_LIMIT);
}

static void read_bool(struct reader *reader, void *out)
{
    json_bool(&reader->json, out);
}

static struct text value_of(struct reader *reader, struct json_string string)
{
    struct buffer *strings = &reader->request->strings;
    if (!string.escaped)
        return string.raw;
    /* Room for them all is made once, so that none moves. */
    if (!strings->bytes && !buffer_room(strings, reader->size))
        return text_of("");
    char *room = strings->bytes + strings->size;
    size_t size = json_unescape(room, string);
    strings->size += size;
    return (struct text){room, size};
}

static void read_text(struct reader *reader, void *out)
{
    struct json_string string;
    json_string(&reader->json, &string);
    *(struct text *)out = value_of(reader, string);
}

static void read_id(struct reader *reader, void *out)
{
    struct text text;
    read_text(reader, &text);
    if (!id_parse(out, text))
        refuse_value(reader, "expected 64 lowercase hex digits");
}

static void read_optional_id(struct reader *reader, void *out)
{
    struct optional_id *optional = out;
    optional->present = !json_null(&reader->json);
    if (optional->present)
        read_id(reader, &optional->id);
}

static void read_seat(struct reader *reader, void *out)
{
    struct text name;
    read_text(reader, &name);
    *(enum sanki_seat *)out = text_is(name, "first") ? SANKI_FIRST : SANKI_SECOND;
    if (!text_is(name, "first") && !text_is(name, "second"))
        refuse_value(reader, "expected \"first\" or \"second\"");
}

/* Returns a bit for each field that the object has. */
static uint32_t read_some(struct reader *reader, const struct field *fields, size_t count,
                          void *out)
{
    struct json *json = &reader->json;
    struct json_string key;
    const char *outer = reader->member;
    uint32_t seen = 0;
    for (bool more = json_object(json, &key); more; more = json_next_member(json, &key)) {
        struct text name = value_of(reader, key);
        size_t i = lowest(~seen);
        while (i < count && !text_equal(name, fields[i].name))
            i++;
        if (i == count || seen >> i & 1) {
            json_fail(json, "a member is unknown or duplicated");
            break;
        }
        seen |= 1U << i;
        reader->member = fields[i].name.bytes;
        fields[i].read(reader, (char *)out + fields[i].offset);
        reader->member = json->error ? reader->member : outer;
    }
    return seen;
}

static void read_all(struct reader *reader, const struct field *fields, size_t count, void *out)
{
    size_t missing = lowest(~read_some(reader, fields, count, out));
    if (missing < count && !reader->json.error) {
        reader->member = fields[missing].name.bytes;
        json_fail(&reader->json, "this member is missing");
    }
}

static void read_list(struct reader *reader, struct buffer *list, value_reader *read, size_t size)
{
    for (bool more = json_array(&reader->json); more; more = json_next_element(&reader->json)) {
        char *item = buffer_room(list, size);
        if (!item) {
            reader->request->out_of_memory = true;
            json_fail(&reader->json, "out of memory");
            return;
        }
        memset(item, 0, size);
        read(reader, item);
        list->size += size;
    }
}

static void read_period(struct reader *reader, void *out)
{
    struct json *json = &reader->json;
    struct sanki_period *period = out;
    bool shaped = json_array(json);
    read_time(reader, &period->duration);
    shaped &= json_next_element(json);
    bool has_increment = !json_null(json);
    if (has_increment)
        read_time(reader, &period->increment);
    shaped &= json_next_element(json);
    if (!json_null(json))
        read_ordinal(reader, &period->plies);
    if (!shaped || json_next_element(json))
        json_fail(json, "a period is [duration, increment, plies]");
    if (period->plies ? !has_increment : period->duration == 0)
        refuse_value(reader, "a quota needs an increment, and a duration of 0 needs both");
}

static void read_periods(struct reader *reader, void *out)
{
    read_list(reader, out, read_period, sizeof(struct sanki_period));
    if (((struct buffer *)out)->size == 0)
        refuse_value(reader, "there is no period");
}

static void read_session(struct reader *reader, void *out)
{
    static const struct field fields[] = {
        FIELD(abi_session, "id", read_id, id),
        FIELD(abi_session, "first", read_id, players[0]),
        FIELD(abi_session, "second", read_id, players[1]),
        FIELD(abi_session, "timestamper", read_optional_id, timestamper),
        FIELD(abi_session, "time_control", read_periods, periods),
        FIELD(abi_session, "position", read_text, position),
        FIELD(abi_session, "start", read_time, start),
    };
    struct abi_session *session = out;
    reader->in_session = true;
    read_all(reader, fields, COUNT_OF(fields), session);
    if (id_equal(&session->players[0], &session->players[1]))
        refuse_value(reader, "one key is in both seats");
    reader->in_session = false;
}

static void read_ply(struct reader *reader, void *out)
{
    static const struct field fields[] = {
        FIELD(abi_ply, "id", read_id, event.id),
        FIELD(abi_ply, "signer", read_id, event.signer),
        FIELD(abi_ply, "session", read_id, event.subject),
        FIELD(abi_ply, "step", read_ordinal, step),
        FIELD(abi_ply, "draw", read_bool, draw),
        FIELD(abi_ply, "content", read_text, content),
        FIELD(abi_ply, "created_at", read_time, event.created_at),
    };
    read_all(reader, fields, COUNT_OF(fields), out);
}

static void read_attestation(struct reader *reader, void *out)
{
    static const struct field fields[] = {
        FIELD(abi_event, "id", read_id, id),
        FIELD(abi_event, "signer", read_id, signer),
        FIELD(abi_event, "attests", read_id, subject),
        FIELD(abi_event, "created_at", read_time, created_at),
    };
    read_all(reader, fields, COUNT_OF(fields), out);
}

static void read_result(struct reader *reader, void *out)
{
    static const struct field fields[] = {
        {{"first", 5}, read_count, 0},
        {{"second", 6}, read_count, sizeof(uint32_t)},
    };
    uint32_t *result = out;
    read_all(reader, fields, COUNT_OF(fields), result);
    if (result[0] + result[1] != 100)
        refuse_value(reader, "the two results must add up to 100");
}

static void read_claim(struct reader *reader, void *out)
{
    read_text(reader, out);
    if (!is_lowercase_word(*(struct text *)out, CLAIM_MAX))
        refuse_value(reader, "expected 1 to 32 lowercase letters");
}

static void read_conclusion(struct reader *reader, void *out)
{
    static const struct field fields[] = {
        FIELD(abi_conclusion, "id", read_id, event.id),
        FIELD(abi_conclusion, "signer", read_id, event.signer),
        FIELD(abi_conclusion, "session", read_id, event.subject),
        FIELD(abi_conclusion, "status", read_claim, status),
        FIELD(abi_conclusion, "result", read_result, result),
        FIELD(abi_conclusion, "created_at", read_time, event.created_at),
    };
    read_all(reader, fields, COUNT_OF(fields), out);
}

static void read_candidate(struct reader *reader, void *out)
{
    static const struct field fields[] = {
        FIELD(abi_candidate, "id", read_text, id),
        FIELD(abi_candidate, "created_at", read_time, created_at),
        FIELD(abi_candidate, "legal", read_bool, legal),
    };
    read_all(reader, fields, COUNT_OF(fields), out);
}

static void read_clock(struct reader *reader, void *out)
{
    static const struct field fields[] = {
        FIELD(sanki_clock, "period", read_count, period),
        FIELD(sanki_clock, "plies_in_period", read_count, plies_in_period),
        FIELD(sanki_clock, "remaining", read_time, remaining),
    };
    read_all(reader, fields, COUNT_OF(fields), out);
}

#define LIST_READER(name, read, type)                                                              \
    static void name(struct reader *reader, void *out)                                             \
    {                                                                                              \
        read_list(reader, out, read, sizeof(type));                                                \
    }

LIST_READER(read_plies, read_ply, struct abi_ply)
LIST_READER(read_attestations, read_attestation, struct abi_event)
LIST_READER(read_conclusions, read_conclusion, struct abi_conclusion)
LIST_READER(read_candidates, read_candidate, struct abi_candidate)
LIST_READER(read_timings, read_time, uint64_t)

static const struct field members[] = {
    [MEMBER_OP] = FIELD(abi_request, "op", read_text, op),
    [MEMBER_POSITION] = FIELD(abi_request, "position", read_text, position),
    [MEMBER_MOVE] = FIELD(abi_request, "move", read_text, move),
    [MEMBER_SESSION] = FIELD(abi_request, "session", read_session, session),
    [MEMBER_PLIES] = FIELD(abi_request, "plies", read_plies, plies),
    [MEMBER_ATTESTATIONS] = FIELD(abi_request, "attestations", read_attestations, attestations),
    [MEMBER_CUTOFF] = FIELD(abi_request, "cutoff", read_time, cutoff),
    [MEMBER_INVOKER] = FIELD(abi_request, "invoker", read_seat, invoker),
    [MEMBER_CONCLUSION] = FIELD(abi_request, "conclusion", read_conclusion, conclusion),
    [MEMBER_CONCLUSIONS] = FIELD(abi_request, "conclusions", read_conclusions, conclusions),
    [MEMBER_VARIANT] = FIELD(abi_request, "variant", read_text, variant),
    [MEMBER_BOUNDARY] = FIELD(abi_request, "boundary", read_time, boundary),
    [MEMBER_CAP] = FIELD(abi_request, "cap", read_ordinal, cap),
    [MEMBER_CANDIDATES] = FIELD(abi_request, "candidates", read_candidates, candidates),
    [MEMBER_ANCHOR] = FIELD(abi_request, "anchor", read_time, anchor),
    [MEMBER_TIMING] = FIELD(abi_request, "timing", read_time, timing),
    [MEMBER_START] = FIELD(abi_request, "start", read_time, start),
    [MEMBER_TIMINGS] = FIELD(abi_request, "timings", read_timings, timings),
    [MEMBER_TIME_CONTROL] = FIELD(abi_request, "time_control", read_periods, periods),
    [MEMBER_CLOCK] = FIELD(abi_request, "clock", read_clock, clock),
    [MEMBER_ELAPSED] = FIELD(abi_request, "elapsed", read_time, elapsed),
};

void request_read(struct abi_request *request, struct text text)
{
    *request = (struct abi_request){0};
    struct reader reader = {.json = json_of(text), .request = request, .size = text.size};
    request->members = read_some(&reader, members, COUNT_OF(members), request);
    request->out_of_memory |= request->strings.failed;
    if (!json_end(&reader.json)) {
        request->fault = reader.json.error;
        request->fault_member = reader.member;
    }
}

void request_finish(struct abi_request *request)
{
    struct buffer *buffers[] = {&request->plies,       &request->attestations,
                                &request->conclusions, &request->candidates,
                                &request->timings,     &request->periods,
                                &request->strings,     &request->session.periods};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_finish(buffers[i]);
}
