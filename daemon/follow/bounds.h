/* The follower's limits and intervals. docs/limits.md gives them in words. */
#pragma once

enum {
    /* In milliseconds. */
    HEARTBEAT = 500, /* a longer silence between two ticks shows that we were frozen */
    CONNECT_TIMEOUT = 20000,
    RECONNECT_PAUSE_MIN = 250,
    RECONNECT_PAUSE_MAX = 20000, /* well under the minute for which a relay may go unwatched */
    PING_INTERVAL = 10000,
    PING_DEADLINE = 15000,
    AUTH_TIMEOUT = 5000,
    DOCUMENT_TIMEOUT = 10000,
    DOCUMENT_INTERVAL = 600000,
    ABSENCE_MAX = 900000, /* of a NIP-11 document that advertised something */
    CLOCK_READING_LIFE = 3600000,
    ANSWER_TIMEOUT = 15000,
    NOTICE_DELAY = 2000, /* between a request and a NOTICE that is about it */
    PAGE_TIMEOUT = 300000,
    FAILING_QUERIES_MAX = 45000, /* then we reconnect */
    REQUERY_INTERVAL = 30000,
    IDLE_FILTER_INTERVAL = 16000,
    RETRY_PAUSE_MIN = 250,
    RETRY_PAUSE_MAX = 30000,
    FILTER_INTERVAL_MAX = 4000, /* at the slowest pace */
    LEARNT_LIMITS_LIFE = 3600000,
    PROBLEM_AGE_MIN = 10000, /* with ANSWER_TIMEOUT, the longest that blindness goes unreported */
    PROBLEM_LIFE = 90000,

    /* In seconds. */
    REQUERY_MARGIN = 20, /* before the cursor */
    CATCH_UP_MARGIN = 60,
    DATE_LEAD_MAX = 5, /* by which a clock lets an event be dated ahead */
    PUSH_DELAY_MAX = 3,

    CATCH_UP_LOOKBACK = 2000, /* events of each group of kinds, read past the margin */
    PAGE_LIMIT = 5000,
    FILTER_VALUES_MAX = 100, /* in one list */
    FILTERS_MAX_IN_REQ = 3,
    QUERY_SLOTS = 4,
    QUERY_IDS_MAX = 1 << 20,
    INQUIRY_BATCHES = 4,
    DELETIONS_MAX = 5000, /* of one player */
    ITEMS_IN_FLIGHT_MAX = 8192,
    BYTES_IN_FLIGHT_MAX = 8 << 20,
    UNSENT_BYTES_MAX = 4 << 20,
    CHALLENGE_MAX = 1024,
    DELIVERIES_IN_FLIGHT = 16,
    WORK_DIFFICULTY_MAX = 22
};
