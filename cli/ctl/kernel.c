#include "cli/common/lines.h"
#include "cli/ctl/rules_option.h"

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
    return lines_serve(answer, (void *)rules);
}

int verb_kernel(const struct command *command)
{
    return run_with_rules(command, (struct rules_verb){"kernel [--rules MANIFEST]", 0, serve});
}
