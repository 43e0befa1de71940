/* A signal handler may jump out of a call, whose thread then looks blocked while it runs on. */
#include "probe/layer.h"
#include "probe/mpi/call.h"

/* The signal may have come in the middle of a write, so the thread's own record is left alone. */
static void note_jump(void)
{
    if (rw_this_thread.mpi && rw_thread_is_inside(rw_this_thread.shown))
        rw_mpi_forbid_proofs(RW_CAUSE_JUMP);
}

#define JUMP(name)                                  \
    RW_WRAPPER(void, name, void *target, int value) \
    {                                               \
        note_jump();                                \
        next_##name(target, value);                 \
    }

JUMP(longjmp)
JUMP(siglongjmp)
JUMP(_longjmp)
JUMP(__longjmp_chk)

static const struct rw_hook HOOKS[] = {
    RW_HOOK(longjmp), RW_HOOK(siglongjmp), RW_HOOK(_longjmp), RW_HOOK(__longjmp_chk), {0}};
const struct rw_layer rw_layer_jumps = {RW_ANCHOR_LIBC, HOOKS};
const struct rw_layer rw_layer_old_jumps = {RW_ANCHOR_LIBPTHREAD, HOOKS};
