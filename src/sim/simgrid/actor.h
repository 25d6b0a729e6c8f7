/* SimGrid's clock and actors. An actor is a function that runs in simulated time. */
#ifndef SS_SIM_SIMGRID_ACTOR_H
#define SS_SIM_SIMGRID_ACTOR_H

#include "sim/simgrid/flows.h"

double ss_now_s(void);

/* Starts an actor that calls code(data). */
void ss_spawn(ss_pool *pool, const ss_flows *flows, void (*code)(void *data), void *data);

/* Runs until all actors have returned, or none can go on. */
void ss_run_spawned(void);

/* The rest is for actors to call. */

void ss_sleep(double time_s);

/* A counting semaphore, which starts at 0. */
typedef struct ss_semaphore ss_semaphore;

ss_semaphore *ss_semaphore_new(void);
void ss_semaphore_wait(ss_semaphore *semaphore);
void ss_semaphore_wait_at_most(ss_semaphore *semaphore, double time_s);
void ss_semaphore_post(ss_semaphore *semaphore);

#endif
