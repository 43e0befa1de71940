#include "probe/thread.h"

#include "probe/python.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

RW_PER_THREAD struct rw_writer rw_thread_writer;

static RW_PER_THREAD bool was_refused;
static bool slot_is_taken[RW_MAX_THREADS];
static pthread_key_t exit_key;
static bool has_exit_key;

static void release_slot(void *unused)
{
    (void)unused;
    if (rw_process_segment)
        rw_writer_detach(&rw_thread_writer);
    rw_thread_writer.thread = NULL;
    /* The next owner sees this thread's counters and channels. */
    __atomic_store_n(&slot_is_taken[rw_thread_writer.slot], false, __ATOMIC_RELEASE);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, release_slot) == 0;
}

bool rw_thread_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);

    for (int slot = 0; !was_refused && slot < RW_MAX_THREADS; slot++) {
        if (__atomic_exchange_n(&slot_is_taken[slot], true, __ATOMIC_ACQUIRE))
            continue;
        rw_writer_attach(&rw_thread_writer, rw_process_segment, (uint8_t)slot, (int32_t)syscall(SYS_gettid));
        rw_python_publish_thread(&rw_thread_writer);
        if (has_exit_key)
            pthread_setspecific(exit_key, &rw_thread_writer);
        return true;
    }
    if (!was_refused)
        rw_segment_note_gap(rw_process_segment, RW_GAP_THREADS);
    was_refused = true;
    return false;
}
