#include "kernel/rules/rules.h"

#include <stdio.h>

const struct variant *rules_variant(const struct sanki_rules *rules, struct text name)
{
    for (unsigned i = 0; i < rules->variant_count; i++)
        if (text_is(name, rules->variants[i].name))
            return &rules->variants[i];
    return NULL;
}

const struct army *rules_army(const struct sanki_rules *rules, unsigned style, unsigned side)
{
    for (unsigned i = 0; i < rules->variant_count; i++)
        if (rules->variants[i].armies[side].style == style)
            return &rules->variants[i].armies[side];
    return NULL;
}

unsigned army_letter_named(const struct army *army, struct text name)
{
    for (unsigned letter = 1; letter < LETTERS && name.size > 0; letter++)
        if (text_is(name, army->letters[letter].name))
            return letter;
    return 0;
}

struct sanki_rules_info sanki_rules_info(const struct sanki_rules *rules)
{
    struct sanki_rules_info info = {
        .kernel = SANKI_KERNEL_ID,
        .game = rules->game,
        .name = rules_text(rules, rules->name).bytes,
        .parameters = rules_text(rules, rules->parameters).bytes,
        .max_step = (rules->session.move_cap + 1) / 2,
        .candidate_cap = rules->session.candidate_cap,
    };
    memcpy(info.digest, rules->digest.bytes, sizeof info.digest);
    return info;
}

const char *sanki_variant_name(const struct sanki_rules *rules, size_t index)
{
    return index < rules->variant_count ? rules->variants[index].name : NULL;
}

static int count_ranks(const char *ranks)
{
    int count = 1;
    for (; *ranks; ranks++)
        count += *ranks == '/';
    return count;
}

bool sanki_initial_feen(const struct sanki_rules *rules, const char *first_variant,
                        const char *second_variant, char feen[SANKI_FEEN_SIZE])
{
    const struct variant *one = rules_variant(rules, text_of(first_variant));
    const struct variant *other = rules_variant(rules, text_of(second_variant));
    if (!one || !other)
        return false;
    const struct army *first = &one->armies[SANKI_FIRST];
    const struct army *second = &other->armies[SANKI_SECOND];
    if (!rules->pairings[first->variant][second->variant].defined)
        return false;
    int empty_ranks = 8 - count_ranks(first->initial) - count_ranks(second->initial);
    snprintf(feen, SANKI_FEEN_SIZE, "%s/%.*s%s / %c/%c", second->initial, 2 * empty_ranks,
             "8/8/8/8/8/8/", first->initial, letter_char(first->style, SANKI_FIRST),
             letter_char(second->style, SANKI_SECOND));
    return true;
}
