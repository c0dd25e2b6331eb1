/* The follower's limits and intervals. docs/following.md lists them. */
#pragma once

enum {
    /* In milliseconds. */
    CONNECT_TIMEOUT = 20000,
    RECONNECT_PAUSE_MIN = 250,
    RECONNECT_PAUSE_MAX = 20000, /* well under the minute for which a relay may go unwatched */
    PING_INTERVAL = 10000,
    PING_DEADLINE = 15000,
    HEARTBEAT = 500,
    ABSENCE_MAX = 900000,
    DOCUMENT_TIMEOUT = 10000,
    DOCUMENT_INTERVAL = 600000,
    CLOCK_READING_LIFE = 3600000,
    ANSWER_TIMEOUT = 20000,
    PAGE_TIMEOUT = 300000,
    REQUERY_INTERVAL = 30000,
    RETRY_PAUSE_MIN = 250,
    RETRY_PAUSE_MAX = 30000,

    /* In seconds before the saved position. */
    REQUERY_MARGIN = 20,
    CATCH_UP_MARGIN = 60,

    CATCH_UP_LOOKBACK = 2000, /* events of each kind group, read past the margin */
    PAGE_LIMIT = 5000,
    PAGE_LIMIT_MODEST = 500,
    FILTER_VALUES_MAX = 500,
    QUERY_IDS_MAX = 1 << 20,
    INQUIRY_BATCH_MAX = 64,
    INQUIRY_BATCHES = 6,
    ITEMS_IN_FLIGHT_MAX = 8192,
    BYTES_IN_FLIGHT_MAX = 8 << 20,
    UNSENT_BYTES_MAX = 4 << 20,
    CHALLENGE_MAX = 1024,
    DELIVERIES_IN_FLIGHT = 16,
    WORK_DIFFICULTY_MAX = 22
};
