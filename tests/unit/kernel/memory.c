/* Whichever allocation fails, the kernel gives the right answer or none. */
#include "base/buffer.h"
#include "kernel/sanki.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static long allocations_to_failure = -1;

static bool fails(void)
{
    return allocations_to_failure >= 0 && allocations_to_failure-- == 0;
}

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return fails() ? NULL : __real_##name arguments;                                           \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))

/* Runs `attempt` with each of its allocations failing in turn. It returns NULL or a string. */
static void fail_each(char *(*attempt)(const char *input), const char *input)
{
    char *expected = attempt(input);
    long refusals = 0;
    ck_assert_ptr_nonnull(expected);
    for (long which = 0, reached = true; reached; which++) {
        allocations_to_failure = which;
        char *answer = attempt(input);
        reached = allocations_to_failure < 0;
        allocations_to_failure = -1;
        ck_assert_str_eq(answer ? answer : expected, expected);
        refusals += !answer;
        free(answer);
    }
    ck_assert_int_gt(refusals, 0);
    free(expected);
}

/* The texts below have ' for ", and a capital after # for an id. */
static struct buffer spelled(const char *text, const char *digest)
{
    struct buffer out = {0};
    for (; *text; text++) {
        if (*text == '#')
            buffer_printf(&out, "\"%064d\"", *++text);
        else if (*text == '@')
            buffer_printf(&out, "\"%s\"", digest);
        else
            buffer_add(&out, *text == '\'' ? "\"" : text, 1);
    }
    return out;
}

static char *ask(const char *request)
{
    return sanki_abi_call(sanki_rules_builtin(), request, strlen(request), NULL);
}

static const char *const requests[] = {
    "{'op':'legal_moves','position':'7k^/8/8/8/8/8/8/K^7 FR/ J/j'}",
    "{'op':'new','a':{'c':1,'b':'\\n'}}",
    ("{'op':'natural_state','cutoff':9,'session':{'id':#S,'first':#A,'second':#B,'timestamper':#T,"
     "'start':0,'time_control':[[9,null,null]],'position':'7k^/8/8/8/8/8/8/K^7 / J/j'},"
     "'plies':[{'id':#P,'signer':#A,'session':#S,'step':1,'draw':false,'created_at':1,"
     "'content':'[\\'a1\\',\\'a2\\',null]'}],"
     "'attestations':[{'id':#Q,'signer':#T,'attests':#P,'created_at':1}]}"),
};

START_TEST(in_a_request)
{
    struct buffer request = spelled(requests[_i], "");
    fail_each(ask, buffer_string(&request));
    buffer_finish(&request);
}

static const char table[] = "{\"h:n\":{},\"H:N\":{\"a1\":{\"b3\":[{\"must\":{\"b3\":\"empty\"}}],"
                            "\"a3\":[{\"must\":{\"a3\":\"empty\"}}]}}}";

static const char *give_table(void *context, const char *digest, size_t *size)
{
    (void)context;
    (void)digest;
    *size = strlen(table);
    return table;
}

static char *load_and_ask(const char *manifest)
{
    const char *request = "{\"op\":\"legal_moves\",\"position\":\"7n/8/8/8/8/8/8/N7 / H/h\"}";
    char error[SANKI_ERROR_SIZE];
    struct sanki_rules *rules =
        sanki_rules_load(manifest, strlen(manifest), give_table, NULL, error);
    char *answer = rules ? sanki_abi_call(rules, request, strlen(request), NULL) : NULL;
    sanki_rules_free(rules);
    return answer;
}

START_TEST(in_loading_rules)
{
    char digest[SANKI_DIGEST_SIZE];
    char error[SANKI_ERROR_SIZE];
    ck_assert(sanki_document_digest(table, strlen(table), digest, error));
    struct buffer manifest = spelled(
        "{'format':'sashite.sanki.rules/1','game':'g','name':'G','kernel':{'digest':@,"
        "'conformance':@,'id':'sashite.sanki.kernel/1'},'pairings':{'a+a':{'dead_positions':[]}},"
        "'session':{'candidate_cap':1,'move_cap':9,'move_limit':9,'repetition':2,'stalemate':'win',"
        "'irreversible':{'capture':true,'drop':true,'foot_soldier_move':true}},'variants':{'a':{"
        "'style':'H','ggn':@,'pieces':{'N':{'name':'n','royal':false}},'foot_soldier':null,"
        "'initial':{'first':'N7','second':'7n'},'drops':{'letters':[],'nifu':[],'uchifuzume':[]},"
        "'promotion':{},'capture':{'demote':{},'foreign':'keep','side':'keep'}}}}",
        digest);
    fail_each(load_and_ask, buffer_string(&manifest));
    buffer_finish(&manifest);
}

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, in_a_request, 0, COUNT_OF(requests));
    tcase_add_test(tests, in_loading_rules);
}
