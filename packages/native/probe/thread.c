#include "probe/thread.h"

#include "probe/python.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct rw_thread no_slot = {.shape.state = RW_THREAD_INSIDE};

RW_PER_THREAD struct rw_this_thread rw_this_thread = {.shown = &no_slot};

static RW_PER_THREAD bool was_refused;
static bool slot_is_taken[RW_MAX_THREADS];
static pthread_key_t exit_key;
static bool has_exit_key;

void rw_thread_forget_slot(void)
{
    rw_this_thread = (struct rw_this_thread){.shown = &no_slot};
}

static void release_slot(void *is_taken)
{
    if (rw_this_thread.shown != &no_slot)
        rw_thread_detach(rw_this_thread.shown);
    rw_thread_forget_slot();
    /* The next owner sees this thread's counters and channels. */
    __atomic_store_n((bool *)is_taken, false, __ATOMIC_RELEASE);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, release_slot) == 0;
}

bool rw_thread_take_slot(struct rw_writer *writer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!rw_process_segment || was_refused)
        return false;
    pthread_once(&once, create_exit_key);

    for (uint32_t slot = 0; slot < RW_MAX_THREADS; slot++) {
        if (__atomic_exchange_n(&slot_is_taken[slot], true, __ATOMIC_ACQUIRE))
            continue;
        rw_writer_attach(writer, rw_process_segment, slot, (int32_t)syscall(SYS_gettid));
        rw_python_publish_thread(writer);
        if (has_exit_key)
            pthread_setspecific(exit_key, &slot_is_taken[slot]);
        return true;
    }
    rw_segment_note_gap(rw_process_segment, RW_GAP_THREADS);
    was_refused = true;
    return false;
}
