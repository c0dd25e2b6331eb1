/* Canonical timing, and whether it came in time for the closed record. */
#include "validator/record.h"

enum {
    /* Seconds. No relay stalls so long, so an event that is pushed this late was backdated. */
    BACKDATED_AFTER = 300
};

int64_t date_of(const struct event *event)
{
    return (int64_t)(event->created_at < SANKI_TIME_LIMIT ? event->created_at : SANKI_TIME_LIMIT);
}

/* Whether the record had been closed past that timing when a delivery was stored. */
static bool was_closed(const struct record *record, int64_t timing, int64_t serial)
{
    const struct closing *closings = record->relay.closings;
    size_t before = 0;
    for (size_t end = record->relay.closing_count; before < end;) {
        size_t middle = (before + end) / 2;
        if (closings[middle].last_event < serial)
            before = middle + 1;
        else
            end = middle;
    }
    return before > 0 && closings[before - 1].reach >= timing;
}

/*
 * The operator's imports join even a closed record, as if it had always held them. Attested timing
 * is the same by whichever relay it came.
 */
static int64_t serial_of(const struct record *record, const struct delivery *delivery)
{
    return delivery->way == WAY_IMPORTED ? 0
           : record_attested(record)     ? delivery->first_serial
                                         : delivery->serial;
}

struct timing timing_of(struct record *record, const struct event *event,
                        const struct delivery *delivery)
{
    bool pushed = delivery->way == WAY_PUSHED;
    bool attested = record_attested(record);
    int64_t settled = delivery->received_at + (attested ? 0 : record->relay.settle);
    struct timing timing = {.at = !attested && delivery->by_relay ? date_of(event) : UNTIMED,
                            .arrival = pushed ? settled : delivery->sent_after,
                            .received_at = delivery->received_at,
                            .serial = serial_of(record, delivery),
                            .pushed_at = pushed ? delivery->received_at : -1};
    if (timing.at == UNTIMED || delivery->way == WAY_IMPORTED)
        return timing;
    bool closed = was_closed(record, timing.at, timing.serial);
    if (record->by_receipts) {
        timing.unreceipted = !delivery->receipted;
        timing.lateness = closed && timing.unreceipted   ? BACKDATED
                          : closed || timing.unreceipted ? LATE
                                                         : ON_TIME;
    } else if (closed) {
        bool backdated = pushed && delivery->sent_after - timing.at > BACKDATED_AFTER;
        timing.lateness = backdated ? BACKDATED : LATE;
        record->late.from = earlier(record->late.from, timing.at);
        record->late.until = later(record->late.until, later(timing.at, timing.received_at));
    } else {
        record->last_received = later(record->last_received, timing.received_at);
    }
    return timing;
}

bool timing_counts_attestation(const struct record *record, const struct event *attestation)
{
    struct id attested;
    return record_attested(record) && attestation->kind == KIND_ATTESTATION &&
           id_equal(&attestation->pubkey, &record->session.terms.designation.timestamper) &&
           !attestation_read(&attested, attestation);
}

struct attester {
    const struct record *record;
    struct timing *timing;
};

static void take_attestation(void *reader, const struct event *event,
                             const struct delivery *delivery)
{
    const struct attester *attester = reader;
    struct timing *timing = attester->timing;
    if (!timing_counts_attestation(attester->record, event))
        return;
    bool first = timing->at == UNTIMED;
    int64_t date = date_of(event);
    timing->retimed |= !first && date != timing->at;
    timing->received_at =
        first ? delivery->received_at : earlier(timing->received_at, delivery->received_at);
    int64_t serial = serial_of(attester->record, delivery);
    timing->serial = first ? serial : earlier(timing->serial, serial);
    bool revises = was_closed(attester->record, date, serial);
    if (first || date < timing->at || (date == timing->at && timing->revised && !revises)) {
        timing->at = date;
        timing->pushed_at = delivery->way == WAY_PUSHED ? delivery->received_at : -1;
        timing->revised = revises;
    }
}

bool timing_attest(struct record *record, const struct id *id, struct timing *timing)
{
    if (!record_attested(record))
        return true;
    int64_t own_serial = timing->serial;
    const struct archive *archive = record->archive;
    if (!archive->about(archive->context, id, KIND_ATTESTATION, record->relay.no, take_attestation,
                        &(struct attester){record, timing}))
        return false;
    /* A late attestation revises the record. An event held back behind its own does not. */
    if (timing->at != UNTIMED && !timing->revised && was_closed(record, timing->at, own_serial))
        timing->lateness = LATE;
    return true;
}
