/*
 * A rule system is refused with a reason, or can be played. The input is a manifest, a line break
 * and a GGN document; an @ in the manifest stands for that document's digest.
 */
#include "base/buffer.h"
#include "tests/fuzz/position_laws.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *give_ggn(void *context, const char *digest, size_t *size)
{
    const struct text *ggn = context;
    (void)digest;
    *size = ggn->size;
    return ggn->bytes;
}

static void play(const struct sanki_rules *rules, size_t choice)
{
    const char *variant = sanki_variant_name(rules, 0);
    struct sanki_position position;
    char feen[SANKI_FEEN_SIZE];
    if (!sanki_initial_feen(rules, variant, variant, feen))
        return;
    require(sanki_position_parse(&position, rules, feen, strlen(feen)));
    for (size_t i = 0; i < 12 && check_and_play(rules, &position, choice >> i / 2);)
        i++;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *stop = size ? memchr(bytes, '\n', size) : NULL;
    size_t split = stop ? (size_t)(stop - bytes) : size;
    struct text ggn = {(const char *)bytes + split, size - split};
    char digest[SANKI_DIGEST_SIZE] = "";
    char error[SANKI_ERROR_SIZE];
    sanki_document_digest(ggn.bytes, ggn.size, digest, error);

    struct buffer manifest = {0};
    for (size_t i = 0; i < split; i++) {
        if (bytes[i] == '@')
            buffer_add_string(&manifest, digest);
        else
            buffer_add(&manifest, &bytes[i], 1);
    }
    struct sanki_rules *rules =
        sanki_rules_load(buffer_text(&manifest).bytes, manifest.size, give_ggn, &ggn, error);
    require(!rules != !error[0]);
    if (rules)
        play(rules, size);
    sanki_rules_free(rules);
    buffer_finish(&manifest);
    return 0;
}
