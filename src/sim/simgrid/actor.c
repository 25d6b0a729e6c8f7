#include "sim/simgrid/actor.h"

#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/semaphore.h>

typedef struct {
    void (*code)(void *data);
    void *data;
} call;

static void make_call(int argc, char **argv)
{
    (void)argc, (void)argv;
    const call *own = sg_actor_self_get_data();
    own->code(own->data);
}

double ss_now_s(void)
{
    return simgrid_get_clock();
}

void ss_spawn(ss_pool *pool, const ss_flows *flows, void (*code)(void *data), void *data)
{
    call *own = SS_NEW(pool, call, 1);
    *own = (call){code, data};
    sg_actor_t actor = sg_actor_init("stream", flows->home);
    sg_actor_set_data(actor, own);
    sg_actor_start(actor, make_call, 0, NULL);
}

void ss_run_spawned(void)
{
    simgrid_run();
}

void ss_sleep(double time_s)
{
    sg_actor_sleep_for(time_s);
}

ss_semaphore *ss_semaphore_new(void)
{
    return (ss_semaphore *)sg_sem_init(0);
}

void ss_semaphore_wait(ss_semaphore *semaphore)
{
    sg_sem_acquire((sg_sem_t)semaphore);
}

void ss_semaphore_wait_at_most(ss_semaphore *semaphore, double time_s)
{
    sg_sem_acquire_timeout((sg_sem_t)semaphore, time_s);
}

void ss_semaphore_post(ss_semaphore *semaphore)
{
    sg_sem_release((sg_sem_t)semaphore);
}
