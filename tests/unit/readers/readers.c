#include "daemon/readers/readers.h"
#include "storage/sql.h"
#include "tests/unit/scratch_database.h"

#include <semaphore.h>
#include <sys/stat.h>

struct test_job {
    struct job job;
    sem_t *gate; /* it runs until this is posted */
    int64_t read;
    int finished_as;
};

static struct readers *readers;
static sem_t woken;
static int finished;

static void wake(void *context)
{
    sem_post(context);
}

static void run(struct job *head, struct store *store)
{
    struct test_job *job = (struct test_job *)head;
    if (job->gate)
        sem_wait(job->gate);
    store_begin_reading(store);
    job->read = store_counter(store, "answer");
    store_commit(store);
}

static void done(struct job *job)
{
    ((struct test_job *)job)->finished_as = ++finished;
}

static void submit(struct test_job *job, enum read_queue queue, sem_t *gate)
{
    *job = (struct test_job){{run, done, .queue = queue}, .gate = gate};
    readers_submit(readers, &job->job);
}

static void wait_until_finished(int count)
{
    while (finished < count) {
        sem_wait(&woken);
        readers_collect(readers);
    }
}

static void start(void)
{
    struct buffer error = {0};
    struct store *store = scratch_database_create();
    store_begin(store);
    store_add_to_counter(store, "answer", 42);
    ck_assert(store_commit(store));
    store_close(store);
    finished = 0;
    sem_init(&woken, 0, 0);
    ck_assert_ptr_nonnull(readers = readers_create(scratch_database, wake, &woken, &error));
}

START_TEST(a_queue_that_is_stuck_holds_up_only_its_own_jobs)
{
    struct test_job stuck, behind, others[READ_QUEUE_COUNT];
    sem_t gate;
    sem_init(&gate, 0, 0);
    submit(&stuck, (enum read_queue)_i, &gate);
    submit(&behind, (enum read_queue)_i, NULL);
    for (int queue = 0; queue < READ_QUEUE_COUNT; queue++)
        if (queue != _i)
            submit(&others[queue], (enum read_queue)queue, NULL);
    wait_until_finished(READ_QUEUE_COUNT - 1);
    ck_assert_int_eq(stuck.finished_as + behind.finished_as, 0);

    sem_post(&gate);
    wait_until_finished(READ_QUEUE_COUNT + 1);
    ck_assert_int_eq(behind.finished_as, stuck.finished_as + 1);
    ck_assert_int_eq(behind.read, 42);
    ck_assert(!readers_saw_damage(readers));
    readers_destroy(readers);
}

START_TEST(stopping_runs_and_completes_what_was_submitted)
{
    static struct test_job jobs[200];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        submit(&jobs[i], (enum read_queue)(i % READ_QUEUE_COUNT), NULL);
    readers_destroy(readers);
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        ck_assert(jobs[i].finished_as > 0 && jobs[i].read == 42);
}

START_TEST(damage_that_a_job_meets_is_reported)
{
    static const char garbage[1 << 20] = {1};
    FILE *file = fopen(scratch_database, "r+");
    ck_assert(file && fseek(file, 4096, SEEK_SET) == 0);
    ck_assert(fwrite(garbage, sizeof garbage, 1, file) == 1 && fclose(file) == 0);
    struct test_job job;
    submit(&job, READ_FOR_PUBLIC, NULL);
    wait_until_finished(1);
    ck_assert(readers_saw_damage(readers));
    readers_destroy(readers);
}

static sem_t reading, committed;

static void read_across_a_commit(struct job *job, struct store *store)
{
    (void)job;
    store_begin_reading(store);
    store_counter(store, "answer");
    sem_post(&reading);
    sem_wait(&committed);
    store_commit(store);
}

/* Each commit adds a megabyte to the log. It waits for the next read, unless that is held back. */
START_TEST(the_public_cannot_keep_the_log_growing_by_always_reading)
{
    static struct test_job jobs[150];
    struct buffer error = {0};
    struct store *store = store_open(scratch_database, STORE_WRITE, &error);
    ck_assert_ptr_nonnull(store);
    sem_init(&reading, 0, 0);
    sem_init(&committed, 0, 0);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        jobs[i].job = (struct job){read_across_a_commit, done, .queue = READ_FOR_PUBLIC};
        readers_submit(readers, &jobs[i].job);
    }
    for (size_t released = 0; released < COUNT_OF(jobs);) {
        struct timespec soon;
        clock_gettime(CLOCK_REALTIME, &soon);
        soon.tv_sec += (soon.tv_nsec + 50000000) / 1000000000;
        soon.tv_nsec = (soon.tv_nsec + 50000000) % 1000000000;
        bool is_read = sem_timedwait(&reading, &soon) == 0;
        store_begin(store);
        sql_run(store, "REPLACE INTO scores VALUES(1, randomblob(1 << 20))", NULL);
        ck_assert(store_commit(store));
        store_checkpoint(store, _i);
        struct stat log;
        ck_assert(stat(sqlite3_filename_wal(sqlite3_db_filename(store->db, "main")), &log) == 0);
        ck_assert_int_lt(log.st_size, 100 << 20);
        if (is_read && sem_post(&committed) == 0)
            released++;
    }
    readers_destroy(readers);
    ck_assert_int_eq(
        sql_number(store, "SELECT integrity_check = 'ok' FROM pragma_integrity_check", NULL), 1);
    store_close(store);
}

void unit_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start, scratch_database_remove);
    tcase_add_loop_test(tests, a_queue_that_is_stuck_holds_up_only_its_own_jobs, 0,
                        READ_QUEUE_COUNT);
    tcase_add_test(tests, stopping_runs_and_completes_what_was_submitted);
    tcase_add_test(tests, damage_that_a_job_meets_is_reported);
    tcase_add_loop_test(tests, the_public_cannot_keep_the_log_growing_by_always_reading, 0, 2);
}
