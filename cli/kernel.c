#include "cli/abi_lines.h"
#include "cli/rules_option.h"

#include <stdlib.h>

static bool answer(void *context, struct text request, struct buffer *out)
{
    size_t size;
    char *response = sanki_abi_call(context, request.bytes, request.size, &size);
    buffer_add(out, response, size);
    out->failed |= !response;
    free(response);
    return true;
}

static int serve(const struct sanki_rules *rules, char **operands, bool json)
{
    (void)operands;
    (void)json;
    return abi_lines(answer, (void *)rules);
}

int verb_kernel(const struct invocation *invocation)
{
    return run_with_rules(invocation, (struct rules_verb){"kernel [--rules MANIFEST]", 0, serve});
}
