/* Kind 3410. */
#include "validator/forms.h"

const char *attestation_read(struct id *attested, const struct event *event)
{
    if (tags_marked(event, "e", "attests", attested, 1) != 1)
        return "it must have exactly one e tag marked attests";
    return event->created_at < SANKI_TIME_LIMIT ? NULL : "its date is out of range";
}
