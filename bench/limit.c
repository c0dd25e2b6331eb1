/* Prints the machine's limit: bare BIP-340 checks a second on all cores, and CPU us for each. */
#include <pthread.h>
#include <sched.h>
#include <secp256k1_schnorrsig.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    SAMPLES = 1024,
    CHECKS_A_THREAD = 30000,
    THREADS_MAX = 256
};

static secp256k1_context *context;
static struct sample {
    secp256k1_xonly_pubkey pubkey;
    unsigned char message[32], sig[64];
} samples[SAMPLES];

static void make_samples(void)
{
    for (size_t i = 0; i < SAMPLES; i++) {
        unsigned char secret[32] = {1, (unsigned char)i, (unsigned char)(i >> 8)};
        struct sample *sample = &samples[i];
        secp256k1_keypair pair;
        sample->message[0] = (unsigned char)i;
        if (!secp256k1_keypair_create(context, &pair, secret) ||
            !secp256k1_keypair_xonly_pub(context, &sample->pubkey, NULL, &pair) ||
            !secp256k1_schnorrsig_sign32(context, sample->sig, sample->message, &pair, NULL))
            abort();
    }
}

static void *check(void *unused)
{
    for (size_t i = 0; i < CHECKS_A_THREAD; i++) {
        const struct sample *sample = &samples[i % SAMPLES];
        if (!secp256k1_schnorrsig_verify(context, sample->sig, sample->message, 32,
                                         &sample->pubkey))
            abort();
    }
    return unused;
}

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(void)
{
    pthread_t threads[THREADS_MAX];
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    int count = CPU_COUNT(&cores) < THREADS_MAX ? CPU_COUNT(&cores) : THREADS_MAX;
    context = secp256k1_context_create(SECP256K1_CONTEXT_SIGN);
    make_samples();

    double wall = seconds(CLOCK_MONOTONIC);
    double processor = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, check, NULL) != 0)
            return 1;
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    double checks = (double)count * CHECKS_A_THREAD;
    printf("%.0f %.2f\n", checks / (seconds(CLOCK_MONOTONIC) - wall),
           (seconds(CLOCK_PROCESS_CPUTIME_ID) - processor) / checks * 1e6);
    secp256k1_context_destroy(context);
    return 0;
}
