#include "probe/mpi/failures.h"

#include "probe/mpi/threads.h"

/* The largest MPI_MAX_ERROR_STRING of the three ABIs. */
enum {
    ERROR_TEXT_BYTES = 1024
};

/* The class's text, since the code's own quotes the call's arguments. */
static void describe(int code, char *field, size_t field_bytes)
{
    /* Asking about a code that the library does not know raises another error. */
    static RW_PER_THREAD bool is_asking;
    char text[ERROR_TEXT_BYTES + 1] = "";
    int class = 0;
    int length = 0;
    if (rw_mpi_is_watching && !is_asking && code > 0) {
        is_asking = true;
        if (rw_mpi_abi.library.error_class(code, &class) == 0)
            rw_mpi_abi.library.error_string(class, text, &length);
        is_asking = false;
    }
    rw_copy_text(field, field_bytes, text);
}

__attribute__((cold)) void rw_mpi_note_failure(const struct rw_thread *thread, int code)
{
    if (!rw_process_segment || code == RW_HANDLED_ERROR)
        return;
    struct rw_failure *failure = &rw_process_segment->header.failure;
    rw_segment_note_gap(rw_process_segment, RW_GAP_CALL_FAILED);
    describe(code, failure->text, sizeof failure->text);
    failure->operation = thread->operations[0];
    failure->code = code;
    failure->count++;
}

int rw_mpi_finish_failed(struct rw_thread *thread, int code)
{
    rw_mpi_note_failure(thread, code);
    rw_thread_complete(thread);
    return rw_mpi_program_result(code);
}
