#include "validator/tags.h"

enum {
    DECIMAL_DIGITS_MAX = 19
};

size_t tags_named(const struct event *event, const char *name, const struct tag **first)
{
    struct text wanted = text_of(name);
    size_t count = 0;
    for (size_t i = 0; i < event->tag_count; i++)
        if (text_equal(event->tags[i].items[0], wanted) && count++ == 0 && first)
            *first = &event->tags[i];
    return count;
}

bool tag_sole(const struct event *event, const char *name, struct text *value)
{
    const struct tag *tag = NULL;
    if (tags_named(event, name, &tag) != 1)
        return false;
    *value = tag_item(tag, 1);
    return true;
}

static bool names_as(const struct tag *tag, const char *marker, struct id *id)
{
    return text_is(tag_item(tag, 3), marker) && id_parse(id, tag->items[1]);
}

size_t tags_marked(const struct event *event, const char *name, const char *marker, struct id *ids,
                   size_t capacity)
{
    struct text wanted = text_of(name);
    size_t count = 0;
    for (size_t i = 0; i < event->tag_count; i++) {
        struct id id;
        if (!text_equal(event->tags[i].items[0], wanted) || !names_as(&event->tags[i], marker, &id))
            continue;
        if (count < capacity)
            ids[count] = id;
        count++;
    }
    return count;
}

bool tag_sole_marked(const struct event *event, const char *name, const char *marker, struct id *id)
{
    const struct tag *tag = NULL;
    return tags_named(event, name, &tag) == 1 && names_as(tag, marker, id);
}

bool tags_per_player(const struct event *event, const char *name, const struct id players[2],
                     struct text values[2])
{
    bool found[2] = {false, false};
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        struct id pubkey;
        if (!tag_is(tag, name))
            continue;
        int index = id_parse(&pubkey, tag_item(tag, 1)) ? player_index(players, &pubkey) : -1;
        if (index < 0 || found[index])
            return false;
        found[index] = true;
        values[index] = tag_item(tag, 2);
    }
    return found[0] && found[1];
}

bool players_seat(const struct event *event, struct id players[2])
{
    struct text names[2];
    if (!tags_per_player(event, "seat", players, names))
        return false;
    int seats[] = {seat_parse(names[0]), seat_parse(names[1])};
    if (seats[0] < 0 || seats[1] < 0 || seats[0] == seats[1])
        return false;
    struct id listed[] = {players[0], players[1]};
    players[seats[0]] = listed[0];
    players[seats[1]] = listed[1];
    return true;
}

const char *players_read(const struct event *event, struct id players[2])
{
    if (tags_marked(event, "p", "player", players, 2) != 2 || id_equal(&players[0], &players[1]))
        return "it must name exactly two different players";
    return players_seat(event, players) ? NULL : "it must seat one player first and one second";
}

int player_index(const struct id players[2], const struct id *pubkey)
{
    return id_equal(&players[0], pubkey) ? 0 : id_equal(&players[1], pubkey) ? 1 : -1;
}

int seat_parse(struct text name)
{
    return text_is(name, "first") ? SANKI_FIRST : text_is(name, "second") ? SANKI_SECOND : -1;
}

const char *seat_name(int seat)
{
    return seat == SANKI_FIRST ? "first" : "second";
}

static bool digits_parse(uint64_t *value, struct text text)
{
    *value = 0;
    for (size_t i = 0; i < text.size; i++) {
        unsigned digit = (unsigned)(text.bytes[i] - '0');
        if (digit > 9 || *value > (UINT64_MAX - digit) / 10)
            return false;
        *value = *value * 10 + digit;
    }
    return text.size > 0;
}

bool decimal_parse(uint64_t *value, struct text text)
{
    return digits_parse(value, text) && text.size <= DECIMAL_DIGITS_MAX &&
           (text.size == 1 || text.bytes[0] != '0');
}

bool is_identifier(struct text text)
{
    for (size_t i = 0; i < text.size; i++) {
        char c = text.bytes[i];
        if ((c < 'a' || c > 'z') && (i == 0 || c < '0' || c > '9'))
            return false;
    }
    return text.size >= 1 && text.size <= IDENTIFIER_MAX;
}

bool nonce_is_honoured(const struct event *event)
{
    const struct tag *tag = NULL;
    if (tags_named(event, "nonce", &tag) != 1)
        return false;
    struct text digits = tag_item(tag, 2);
    if (text_starts(digits, "+"))
        digits = (struct text){digits.bytes + 1, digits.size - 1};
    uint64_t target;
    return digits_parse(&target, digits) && target <= id_leading_zero_bits(&event->id);
}

static bool is_banned(uint32_t point, enum prose prose)
{
    if (prose == PROSE_CHALLENGE && (point == '\t' || point == '\n' || point == '\r'))
        return false;
    return point < 0x20 || (point >= 0x7f && point <= 0x9f) ||
           (point >= 0x202a && point <= 0x202e) ||
           (prose == PROSE_CHALLENGE && point >= 0x2066 && point <= 0x2069);
}

bool prose_is_clean(struct text text, size_t limit, enum prose prose)
{
    for (size_t at = 0; at < text.size; limit--) {
        uint32_t point = (uint8_t)text.bytes[at++];
        unsigned more = (point >= 0xc0) + (point >= 0xe0) + (point >= 0xf0);
        if (more > 0)
            point &= 0x3fU >> more;
        for (; more > 0 && at < text.size; more--)
            point = point << 6 | ((uint8_t)text.bytes[at++] & 0x3fU);
        if (limit == 0 || is_banned(point, prose))
            return false;
    }
    return true;
}
