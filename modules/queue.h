/*
 * Puts a thread between the judgement and a slow kernel, so that asking never waits. Sessions take
 * turns, and each answer is kept for as long as it is being asked for.
 */
#pragma once

#include "validator/kernel_query.h"

struct module_queue;

/* `wake` is called on the queue's thread after each session's turn. NULL when out of memory. */
struct module_queue *module_queue_create(kernel_answer *answer, void *kernel,
                                         void (*wake)(void *context, const struct id *session),
                                         void *context);
void module_queue_destroy(struct module_queue *queue); /* NULL is fine */

/* Gives the answers that are known, and queues the rest. False when out of memory. */
bool module_queue_ask(struct module_queue *queue, struct kernel_query *query);
