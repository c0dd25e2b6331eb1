/* Loads a sashite.sanki.rules/1 manifest: the members of the kernel specification's Appendix B. */
#include "base/sha256.h"
#include "kernel/rules/compiler.h"
#include "kernel/rules/reference_ggn.h"

#include <stdio.h>
#include <stdlib.h>

struct ggn_source {
    sanki_find_ggn *find;
    void *context;
};

static struct stored_text close_text(struct buffer *texts, size_t start)
{
    struct stored_text stored = {(uint32_t)start, (uint32_t)(texts->size - start)};
    buffer_add_char(texts, '\0');
    return stored;
}

static struct stored_text store_text(struct compiler *compiler, struct text text)
{
    size_t start = compiler->texts.size;
    buffer_add(&compiler->texts, text.bytes, text.size);
    return close_text(&compiler->texts, start);
}

static void read_identifier(const struct node *node, struct text text, char *out)
{
    bool fine = text.size > 0 && text.size <= IDENTIFIER_MAX;
    for (size_t i = 0; fine && i < text.size; i++) {
        char c = out[i] = text.bytes[i];
        fine = (c >= 'a' && c <= 'z') || (i > 0 && c >= '0' && c <= '9');
    }
    if (!fine)
        node_refuse(node, "expected a lowercase letter, then up to %d lowercase letters or digits",
                    IDENTIFIER_MAX - 1);
}

static struct id read_digest(struct node node)
{
    struct id digest = {{0}};
    if (!id_parse(&digest, node_string(node)))
        node_refuse(&node, "expected a SHA-256 digest in 64 lowercase hex digits");
    return digest;
}

static void read_kernel(struct node kernel)
{
    node_choice(node_member(&kernel, "id"), SANKI_KERNEL_ID);
    node_allow(&kernel, "conformance digest id reference");
    read_digest(node_member(&kernel, "digest"));
    read_digest(node_member(&kernel, "conformance"));
    struct node reference = node_member(&kernel, "reference");
    if (reference.text.size > 0)
        read_digest(reference);
}

static void read_session(struct node node, struct session_rules *session)
{
    node_allow(&node, "candidate_cap irreversible move_cap move_limit repetition stalemate");
    session->candidate_cap =
        node_number(node_member(&node, "candidate_cap"), 1, SANKI_CANDIDATE_CAP_MAX);
    session->move_cap = node_number(node_member(&node, "move_cap"), 1, MOVE_CAP_MAX);
    session->move_limit = node_number(node_member(&node, "move_limit"), 1, INT32_MAX);
    session->repetition = node_number(node_member(&node, "repetition"), 2, INT32_MAX);
    session->stalemated_score =
        (uint8_t)(50 * node_choice(node_member(&node, "stalemate"), "loss draw win"));

    struct node resets = node_member(&node, "irreversible");
    node_allow(&resets, "capture drop foot_soldier_move");
    session->capture_resets = node_bool(node_member(&resets, "capture"));
    session->drop_resets = node_bool(node_member(&resets, "drop"));
    session->soldier_move_resets = node_bool(node_member(&resets, "foot_soldier_move"));
}

static void read_variants(const struct node *variants, struct sanki_rules *rules)
{
    for (struct node node = {0}; node_next_member(variants, &node);) {
        if (rules->variant_count == VARIANTS_MAX) {
            node_refuse(&node, "more than %d variants", VARIANTS_MAX);
            return;
        }
        struct variant *variant = &rules->variants[rules->variant_count];
        read_identifier(&node, node.key, variant->name);
        variant->armies[0].variant = variant->armies[1].variant = (uint8_t)rules->variant_count;
        compile_variant(&node, variant);
        struct node style = node_member(&node, "style");
        if (rules_army(rules, variant->armies[0].style, SANKI_FIRST))
            node_refuse(&style, "another variant has this style");
        rules->variant_count++;
    }
    if (rules->variant_count == 0)
        node_refuse(variants, "expected at least one variant");
}

static void read_pairing(const struct node *node, struct sanki_rules *rules)
{
    const char *plus = memchr(node->key.bytes, '+', node->key.size);
    size_t size = plus ? (size_t)(plus - node->key.bytes) : 0;
    const struct variant *a = rules_variant(rules, (struct text){node->key.bytes, size});
    const struct variant *b =
        a ? rules_variant(rules, (struct text){plus + 1, node->key.size - size - 1}) : NULL;
    if (!b) {
        node_refuse(node, "expected the names of two variants, joined by +");
        return;
    }
    struct pairing *pairing = &rules->pairings[a - rules->variants][b - rules->variants];
    if (pairing->defined)
        node_refuse(node, "this pairing is given twice");
    pairing->defined = true;
    node_allow(node, "dead_positions");
    struct node names = node_member(node, "dead_positions");
    for (struct node name = {0}; node_next_element(&names, &name);)
        pairing->dead[node_choice(name, "lone_royals royal_and_bishop_vs_royal "
                                        "royal_and_knight_vs_royal royals_and_same_colour_bishops "
                                        "royals_only_with_inert_hands")] = true;
    rules->pairings[b - rules->variants][a - rules->variants] = *pairing;
}

static bool has_digest(const struct buffer *document, const struct id *digest)
{
    struct id actual = sha256(buffer_text(document).bytes, document->size);
    return !document->failed && id_equal(&actual, digest);
}

static void load_ggn(struct compiler *compiler, struct node node, struct variant *variant,
                     struct ggn_source source)
{
    struct id digest = read_digest(node);
    struct buffer document = {0};
    reference_ggn(&document, variant->armies[0].style);
    if (node_fine(&node) && !has_digest(&document, &digest)) {
        char cause[SANKI_ERROR_SIZE];
        struct text saved = {0};
        if (source.find)
            saved.bytes = source.find(source.context, id_hex(&digest).text, &saved.size);
        buffer_clear(&document);
        if (!saved.bytes)
            node_refuse(&node, "no GGN document has the digest %s", id_hex(&digest).text);
        else if (!document_read(saved, &document, cause))
            node_refuse(&node, "%s", cause);
        else if (!has_digest(&document, &digest))
            node_refuse(&node, "the GGN document has another digest");
        variant->ggn = store_text(compiler, buffer_text(&document));
    }
    node.text = buffer_text(&document);
    compile_ggn(compiler, &node, variant);
    buffer_finish(&document);
}

static void add_member(struct buffer *out, struct node node, bool first)
{
    buffer_printf(out, "%c\"%.*s\":%.*s", first ? '{' : ',', (int)node.key.size, node.key.bytes,
                  (int)node.text.size, node.text.bytes);
}

static void add_variants(struct buffer *out, const struct node *variants, const char *const *names)
{
    for (struct node variant = {0}; node_next_member(variants, &variant);) {
        add_member(out, (struct node){.key = variant.key, .text = text_of("")}, variant.index == 1);
        for (size_t i = 0; names[i]; i++)
            add_member(out, node_member(&variant, names[i]), i == 0);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, '}');
}

/* The parts of the manifest that `describe` shows. */
static void store_description(struct compiler *compiler, const struct node *root)
{
    static const char *const parameters[] = {"capture", "drops",     "foot_soldier", "initial",
                                             "pieces",  "promotion", "style",        NULL};
    static const char *const vocabulary[] = {"initial", "pieces", "style", NULL};
    struct buffer *out = &compiler->texts;
    struct node variants = node_member(root, "variants");
    size_t start = out->size;
    add_member(out, node_member(root, "pairings"), true);
    add_member(out, node_member(root, "session"), false);
    buffer_add_string(out, ",\"variants\":");
    add_variants(out, &variants, parameters);
    buffer_add_char(out, '}');
    compiler->rules->parameters = close_text(out, start);
    start = out->size;
    add_variants(out, &variants, vocabulary);
    compiler->rules->vocabulary = close_text(out, start);
}

static void read_manifest(struct compiler *compiler, const struct node *root,
                          struct ggn_source source)
{
    struct sanki_rules *rules = compiler->rules;
    node_choice(node_member(root, "format"), "sashite.sanki.rules/1");
    read_kernel(node_member(root, "kernel"));
    node_allow(root, "format game kernel name pairings session variants");
    struct node game = node_member(root, "game");
    read_identifier(&game, node_string(game), rules->game);
    rules->name = store_text(compiler, node_string(node_member(root, "name")));
    read_session(node_member(root, "session"), &rules->session);

    struct node variants = node_member(root, "variants");
    read_variants(&variants, rules);
    struct node pairings = node_member(root, "pairings");
    for (struct node pairing = {0}; node_next_member(&pairings, &pairing);)
        read_pairing(&pairing, rules);
    if (text_is(pairings.text, "{}"))
        node_refuse(&pairings, "expected at least one pairing");
    if (!node_fine(root))
        return;

    geometry_init(&rules->geometry);
    buffer_add(&compiler->rows, &(struct row){0}, sizeof(struct row));
    for (struct node node = {0}; node_next_member(&variants, &node);)
        load_ggn(compiler, node_member(&node, "ggn"), &rules->variants[node.index - 1], source);
    store_description(compiler, root);
    rules->digest = sha256(root->text.bytes, root->text.size);
}

struct sanki_rules *sanki_rules_load(const char *manifest, size_t size, sanki_find_ggn *find,
                                     void *context, char error[SANKI_ERROR_SIZE])
{
    struct compiler compiler = {.rules = calloc(1, sizeof *compiler.rules)};
    struct buffer canonical = {0};
    struct sanki_rules *rules = NULL;
    error[0] = '\0';
    if (compiler.rules && document_read((struct text){manifest, size}, &canonical, error)) {
        struct node root = {.text = buffer_text(&canonical), .error = error};
        read_manifest(&compiler, &root, (struct ggn_source){find, context});
        if (node_fine(&root))
            rules = link_rules(&compiler);
    }
    if (!rules && !error[0])
        snprintf(error, SANKI_ERROR_SIZE, "out of memory");
    buffer_finish(&canonical);
    buffer_finish(&compiler.rows);
    buffer_finish(&compiler.specials);
    buffer_finish(&compiler.texts);
    free(compiler.rules);
    return rules;
}

void sanki_rules_free(struct sanki_rules *rules)
{
    free(rules);
}
