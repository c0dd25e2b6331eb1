/* sanki-module FILE: answers kernel ABI requests, one a line, with a WebAssembly module. */
#include "cli/common/exit.h"
#include "cli/common/lines.h"
#include "cli/module/sandbox.h"
#include "kernel/sanki.h"
#include "modules/file.h"

#include <err.h>
#include <stdio.h>

static void add_error(struct buffer *out, const char *code, struct text message)
{
    buffer_printf(out, "{\"error\":{\"code\":\"%s\",\"message\":", code);
    buffer_add_json_string(out, message);
    buffer_add_string(out, "}}");
}

static bool answer_request(void *sandbox, struct text request, struct buffer *out)
{
    struct buffer fault = {0};
    struct text answer;
    if (request.size > SANKI_REQUEST_MAX)
        add_error(out, "oversized", text_of("the request is above 32 MiB"));
    else if (!sandbox_call(sandbox, request, &answer, &fault))
        add_error(out, "module_failed", buffer_text(&fault));
    else if (memchr(answer.bytes, '\n', answer.size) || !text_starts(answer, "{"))
        add_error(out, "module_failed",
                  text_of("the module's answer is not an object on one line"));
    else
        buffer_add(out, answer.bytes, answer.size);
    buffer_finish(&fault);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-') {
        bool asked = argc == 2 && strcmp(argv[1], "--help") == 0;
        fputs("usage: sanki-module FILE\n"
              "Answers kernel ABI requests, one a line, with a WebAssembly module.\n",
              asked ? stdout : stderr);
        return asked ? EXIT_FINE : EXIT_USAGE;
    }
    struct buffer code = {0};
    struct buffer fault = {0};
    struct sandbox *sandbox =
        rules_file_read(&code, argv[1], &fault) ? sandbox_create(buffer_text(&code), &fault) : NULL;
    buffer_finish(&code);
    int status = EXIT_ERROR;
    if (sandbox) {
        status = lines_serve(answer_request, sandbox);
        sandbox_destroy(sandbox);
    } else {
        warnx("%s", buffer_string(&fault));
    }
    buffer_finish(&fault);
    return status;
}
