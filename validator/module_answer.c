#include "validator/module_answer.h"

enum {
    ANSWER_DEPTH_MAX = 32
};

struct json answer_open(struct text answer)
{
    struct json whole = json_of(answer.bytes ? answer : text_of(""));
    struct json check = whole;
    if (!json_skip(&check, ANSWER_DEPTH_MAX) || !json_end(&check))
        json_fail(&whole, "not JSON");
    return whole;
}

struct json answer_member(struct json object, const char *path)
{
    struct text name = {path, strcspn(path, ".")};
    struct json_string key;
    for (bool more = json_object(&object, &key); more; more = json_next_member(&object, &key)) {
        if (text_equal(key.raw, name))
            return path[name.size] ? answer_member(object, path + name.size + 1) : object;
        json_skip(&object, ANSWER_DEPTH_MAX);
    }
    json_fail(&object, "no such member");
    return object;
}

struct text answer_text(struct json object, const char *path)
{
    struct json member = answer_member(object, path);
    struct json_string string;
    return json_string(&member, &string) && !string.escaped ? string.raw : (struct text){NULL, 0};
}

bool answer_number(struct json object, const char *path, uint64_t *number)
{
    struct json member = answer_member(object, path);
    return json_uint(&member, number);
}

bool answer_verdict(struct json verdict, struct claim *claim)
{
    uint64_t first;
    uint64_t second;
    struct text status = answer_text(verdict, "status");
    if (!answer_number(verdict, "result.first", &first) ||
        !answer_number(verdict, "result.second", &second) || first > 100 || second != 100 - first ||
        text_is(status, "ongoing"))
        return false;
    *claim = (struct claim){.first = (int)first, .second = (int)second};
    return claim_name(claim, status);
}
