#include "cli/ctl/judging.h"

#include "cli/ctl/terminal.h"

#include <unistd.h>

enum {
    POLL_US = 20000,
    IDLE_POLLS_MAX = 100
};

static const cJSON *ask_queues(struct link *link)
{
    link_begin(link, "status");
    return item_at(link_ask(link), "queues");
}

int64_t judging_inquiries(struct link *link)
{
    return number_at(ask_queues(link), "inquiries");
}

bool judging_await(struct link *link, int64_t before)
{
    int64_t fewest = INT64_MAX;
    for (int idle = 0; idle < IDLE_POLLS_MAX; idle++) {
        const cJSON *queues = ask_queues(link);
        int64_t added = number_at(queues, "inquiries") - before;
        int64_t waiting = number_at(queues, "agenda") + (added > 0 ? added : 0);
        if (waiting <= 0)
            return queues;
        if (waiting < fewest) {
            fewest = waiting;
            idle = 0;
            show_progress("%lld sessions to judge", (long long)waiting);
        }
        usleep(POLL_US);
    }
    return false;
}
