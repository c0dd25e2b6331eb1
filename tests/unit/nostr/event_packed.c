/* Seeded round trips through JSON and the packed form, and signatures. */
#include "base/dice.h"
#include "nostr/keys.h"
#include "nostr/packed.h"
#include "tests/unit/unit.h"

/* Short words, ids, near-ids and long strings, from few enough choices that they recur. */
static void add_random_text(struct buffer *out, struct dice *dice)
{
    static const char *const pieces[] = {"step", "time_control", "\"", "\\",
                                         "\x7f", "\n",           "é",  "😀"};
    struct id id = {{(uint8_t)dice_below(dice, 24), 0xab}};
    buffer_clear(out);
    if (dice_chance(dice, 40))
        buffer_add_string(out, id_hex(&id).text);
    if (out->size > 0 && dice_chance(dice, 10))
        out->bytes[2] = 'A';
    while (dice_chance(dice, 40))
        buffer_add_string(out, pieces[dice_below(dice, COUNT_OF(pieces))]);
    if (dice_chance(dice, 5))
        buffer_add_char(out, '\0');
}

static void fill_randomly(struct event *event, struct dice *dice)
{
    struct buffer text = {0};
    event_begin(event);
    event->created_at = dice_roll(dice) >> dice_below(dice, 64);
    event->kind = (uint16_t)dice_roll(dice);
    for (uint64_t tags = dice_below(dice, 30); tags > 0; tags--) {
        event_open_tag(event);
        do {
            add_random_text(&text, dice);
            event_add_item(event, buffer_text(&text));
        } while (dice_chance(dice, 60));
    }
    add_random_text(&text, dice);
    ck_assert(event_end(event, buffer_text(&text)));
    buffer_finish(&text);
}

static bool is_genuine(struct verifier *verifier, struct event *event)
{
    struct id id;
    return event_hash(event, &id) && id_equal(&id, &event->id) &&
           verifier_check(verifier, &event->id, &event->pubkey, event->sig);
}

START_TEST(a_signed_event_survives_both_forms)
{
    struct dice dice = {1};
    struct signer *signer = signer_create((uint8_t[32]){[31] = 3});
    struct verifier *verifier = verifier_create();
    struct event event = {0};
    struct event copy = {0};
    struct buffer bytes = {0};
    /* The public key of BIP-340's first test vector. */
    ck_assert_str_eq(id_hex(signer_pubkey(signer)).text,
                     "f9308a019258c31049344f85f89d5229b531c845836f99b08601f113bce036f9");
    for (int round = 0; round < 500; round++) {
        fill_randomly(&event, &dice);
        ck_assert(signer_sign(signer, &event));
        buffer_clear(&bytes);
        event_write(&event, &bytes);
        struct json json = json_of(buffer_text(&bytes));
        ck_assert(event_read(&copy, &json) && json_end(&json) && is_genuine(verifier, &copy));

        buffer_clear(&bytes);
        event_pack(&copy, &bytes);
        ck_assert(!event_unpack(&copy, (struct text){bytes.bytes, dice_below(&dice, bytes.size)}));
        ck_assert(event_unpack(&copy, buffer_text(&bytes)) && is_genuine(verifier, &copy));
        char *byte = &bytes.bytes[dice_below(&dice, bytes.size)];
        *byte = (char)(*byte ^ 1);
        ck_assert(!event_unpack(&copy, buffer_text(&bytes)) || !is_genuine(verifier, &copy));
    }
    event_finish(&event);
    event_finish(&copy);
    buffer_finish(&bytes);
    signer_destroy(signer);
    verifier_destroy(verifier);
}

START_TEST(a_remembered_key_stands_for_no_other)
{
    struct signer *signer = signer_create((uint8_t[32]){9});
    struct verifier *verifier = verifier_create();
    struct event event = {0};
    event_begin(&event);
    ck_assert(event_end(&event, text_of("")) && signer_sign(signer, &event));
    for (int change = 1; change < 16; change++) {
        struct id other = event.pubkey;
        other.bytes[0] ^= (uint8_t)change;
        ck_assert(verifier_check(verifier, &event.id, &event.pubkey, event.sig));
        ck_assert(!verifier_check(verifier, &event.id, &other, event.sig));
    }
    ck_assert_ptr_null(signer_create((uint8_t[32]){0}));
    event_finish(&event);
    signer_destroy(signer);
    verifier_destroy(verifier);
}

void unit_tests(TCase *tests)
{
    tcase_add_test(tests, a_signed_event_survives_both_forms);
    tcase_add_test(tests, a_remembered_key_stands_for_no_other);
}
