/*
 * A program's error handler may throw or jump out of a call, which would leave its thread looking blocked for
 * ever. MPI gives a handler no state of its own, so each one gets a stand-in that tells the probe first.
 */
#include "probe/mpi/intercept.h"

/* Libraries pass up to two more arguments than the standard names. */
typedef void error_handler(rw_word comm, rw_word code, rw_word third, rw_word fourth);

enum {
    STAND_IN_COUNT = 8
};

static error_handler *originals[STAND_IN_COUNT];

#define STAND_IN(index)                                                                     \
    static void stand_in_##index(rw_word comm, rw_word code, rw_word third, rw_word fourth) \
    {                                                                                       \
        rw_mpi_abandon_call(*(const int *)code);                                            \
        originals[index](comm, code, third, fourth);                                        \
    }
STAND_IN(0)
STAND_IN(1)
STAND_IN(2)
STAND_IN(3)
STAND_IN(4)
STAND_IN(5)
STAND_IN(6)
STAND_IN(7)

static error_handler *const STAND_INS[STAND_IN_COUNT] = {stand_in_0, stand_in_1, stand_in_2, stand_in_3,
                                                         stand_in_4, stand_in_5, stand_in_6, stand_in_7};

static error_handler *stand_in_for(error_handler *handler)
{
    for (int index = 0; handler && index < STAND_IN_COUNT; index++) {
        error_handler *holder = NULL;
        if (__atomic_compare_exchange_n(&originals[index], &holder, handler, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED) ||
            holder == handler)
            return STAND_INS[index];
    }
    return NULL;
}

int rw_mpi_create_error_handler(struct rw_mpi_invocation *invocation)
{
    error_handler *stand_in = stand_in_for((error_handler *)invocation->arguments[1]);
    if (stand_in)
        invocation->arguments[1] = (rw_word)stand_in;
    else
        rw_segment_note_gap(invocation->writer->segment, RW_GAP_UNTRACKED_CALL);
    return rw_mpi_forward(invocation);
}
