/*
 * Preloaded into the real daemon, this makes the system fail on cue. The cues are the 64-bit
 * numbers of struct cues, in the file that $SANKID_FAULTS names; a test changes them at any time.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile struct cues {
    int64_t write_errno, sync_errno;
    int64_t clock_offset;    /* seconds */
    int64_t allocation_odds; /* one in this many fails; 0 for none */
    int64_t injected;        /* counted here */
} no_cues, *cues = &no_cues;

__attribute__((constructor)) static void map_cues(void)
{
    const char *path = getenv("SANKID_FAULTS");
    int file = path ? open(path, O_RDWR) : -1;
    void *mapped = mmap(NULL, sizeof *cues, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        abort();
    cues = mapped;
    close(file);
}

static bool fails_with(int64_t error)
{
    if (error) {
        cues->injected++;
        errno = (int)error;
    }
    return error;
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    return fails_with(cues->write_errno) ? -1 : syscall(SYS_pwrite64, file, bytes, size, offset);
}

int fsync(int file)
{
    return fails_with(cues->sync_errno) ? -1 : (int)syscall(SYS_fsync, file);
}

int fdatasync(int file)
{
    return fsync(file);
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME)
        time->tv_sec += cues->clock_offset;
    return result;
}

static bool allocation_fails(void)
{
    static atomic_uint_fast64_t calls;
    uint64_t odds = (uint64_t)cues->allocation_odds;
    return odds && (++calls * 0x9e3779b97f4a7c15U >> 32) % odds == 0 && fails_with(ENOMEM);
}

/* The address sanitizer's allocator if it is there, else glibc's; dlsym would itself allocate. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
__attribute__((weak)) void *__interceptor_malloc(size_t size);
__attribute__((weak)) void *__interceptor_calloc(size_t count, size_t size);
__attribute__((weak)) void *__interceptor_realloc(void *old, size_t size);
#define REAL(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)

void *malloc(size_t size)
{
    return allocation_fails() ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return allocation_fails() ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *old, size_t size)
{
    return size > 0 && allocation_fails() ? NULL : REAL(realloc)(old, size);
}
