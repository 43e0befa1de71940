#include "probe/mpi/wrap.h"

#include "probe/attach.h"
#include "probe/elf/redirect.h"
#include "probe/mpi/call_table.h"
#include "probe/mpi/frequent.h"
#include "probe/mpi/intercept.h"
#include "probe/mpi/targets.h"
#include "probe/stubs.h"

static bool has_library;

static void *forbidding(void *function, const char *symbol)
{
    void *stub = rw_stub_leaving_mark(function, rw_mpi_add_name(rw_process_segment, symbol) + 1U);
    if (!stub)
        rw_mpi_forbid_proofs(RW_CAUSE_UNWRAPPED);
    return stub;
}

/* A Fortran binding that is part of the library may call the C function directly, past the probe. */
static void *choose_for_library(const char *symbol, void *function, void *is_whole)
{
    struct rw_mpi_name name = rw_mpi_classify(symbol);
    if (name.class == RW_NAME_IS_NOT_MPI || name.class == RW_NAME_MOVES_NOTHING)
        return NULL;
    if (name.class != RW_NAME_IS_TRACKED || name.is_fortran)
        return forbidding(function, symbol + name.is_profiling);
    void *stub = rw_mpi_intercepting_stub(function, name);
    *(bool *)is_whole &= stub != NULL;
    return stub && !name.is_large ? rw_mpi_frequent_entry(name.call, function, stub) : stub;
}

static bool is_wrapped_library(const struct rw_object *object, void *unused)
{
    (void)unused;
    return rw_mpi_family_of(object) != RW_MPI_UNKNOWN && rw_is_redirected(object, "PMPI_Init");
}

/*
 * The loader runs no code of a library's users before the library's own start file has called the first
 * stage. One that was loaded later, and lacks that call, may have handed out addresses already. One that is
 * not named for MPI has MPI linked into it, and the rest of it may call that directly.
 */
static bool can_be_wrapped_whole(const struct rw_object *library, bool is_starting)
{
    return (is_starting || rw_object_imports(library, "__gmon_start__")) && strstr(library->soname, "mpi");
}

static bool wrap_library(const struct rw_object *object, void *is_starting)
{
    if (rw_mpi_family_of(object) == RW_MPI_UNKNOWN || !rw_mpi_abi_adopt(object) || !rw_process_attach())
        return false;
    if (!object->path[0]) {
        rw_process_leave_unwatched("MPI is linked into the program statically");
        return true;
    }
    bool is_whole = can_be_wrapped_whole(object, *(const bool *)is_starting);
    rw_mpi_publish_names(rw_process_segment);
    rw_mpi_targets_reset();
    if (!rw_redirect(object, choose_for_library, &is_whole) || !is_whole)
        rw_mpi_forbid_proofs(RW_CAUSE_UNWRAPPED);
    if (!rw_is_redirected(object, "PMPI_Init"))
        rw_process_leave_unwatched("the system does not let the probe stand in front of the MPI library");
    has_library = true;
    return true;
}

/* MPI_Init in a tool, or in a library that the probe does not know. Only its return tells which. */
static rw_word init_elsewhere(const struct rw_stub *stub, const struct rw_frame *frame)
{
    if (!rw_this_thread.outer_site)
        rw_this_thread.outer_site = frame->return_address;
    rw_word result = rw_frame_forward(frame, stub->function, stub->data);
    rw_this_thread.outer_site = 0;
    const struct rw_segment *segment = rw_process_attach();
    if (segment && segment->header.phase == RW_PHASE_LOADED)
        rw_process_leave_unwatched(
            "the MPI library has an unknown ABI: neither Open MPI's, MPICH's nor the standard one");
    return result;
}

static rw_word start_second_library(const struct rw_stub *stub, const struct rw_frame *frame)
{
    if (!rw_mpi_is_watching && rw_process_attach())
        rw_process_leave_unwatched("it has loaded two MPI libraries, and uses the second");
    return rw_frame_forward(frame, stub->function, stub->data);
}

static void *choose_for_second_library(const char *symbol, void *function, void *unused)
{
    (void)unused;
    struct rw_mpi_name name = rw_mpi_classify(symbol);
    bool starts = name.class == RW_NAME_IS_TRACKED && !name.is_fortran && !name.is_profiling &&
                  rw_mpi_calls[name.call].flags & RW_CALL_STARTS;
    return starts ? rw_stub_to_handler(function, start_second_library, rw_mpi_calls[name.call].arity) : NULL;
}

/*
 * For Fortran bindings and profiling tools, which reach the library through its C functions. The return
 * address there is theirs, so the program's is noted on the way in.
 */
static void *choose_for_caller(const char *symbol, void *function, void *unused)
{
    (void)unused;
    struct rw_mpi_name name = rw_mpi_classify(symbol);
    const struct rw_mpi_call *call = name.class == RW_NAME_IS_TRACKED ? &rw_mpi_calls[name.call] : NULL;
    if (!call)
        return NULL;
    if (name.is_fortran && call->flags & RW_CALL_SKIPPED_BY_FORTRAN)
        return has_library ? forbidding(function, symbol + name.is_profiling) : NULL;
    if (name.is_profiling || call->flags & RW_CALL_IS_LOCAL)
        return NULL;
    if (!name.is_fortran && call->handler == rw_mpi_init)
        return rw_stub_to_handler(function, init_elsewhere, call->arity);
    return has_library ? rw_stub_noting_site(function) : NULL;
}

/* A stub is the same for the same function, so going over an object twice changes nothing. */
static bool wrap_caller(const struct rw_object *object, void *unused)
{
    static const char *const SIGNS[] = {"mpi_finalize_", "mpi_finalize_f08_", "MPI_Finalize", "MPI_Send",
                                        "MPI_Init"};
    (void)unused;
    if (has_library && rw_mpi_family_of(object) != RW_MPI_UNKNOWN) {
        if (!rw_is_redirected(object, "PMPI_Init"))
            rw_mpi_forbid_proofs(RW_CAUSE_SECOND_LIBRARY);
        if (!rw_is_redirected(object, "MPI_Init"))
            rw_redirect(object, choose_for_second_library, NULL);
        return false;
    }
    for (size_t index = 0; index < sizeof SIGNS / sizeof *SIGNS; index++) {
        if (!rw_object_symbol(object, SIGNS[index]))
            continue;
        if (!rw_is_redirected(object, SIGNS[index]) && !rw_redirect(object, choose_for_caller, NULL))
            rw_mpi_forbid_proofs(RW_CAUSE_UNWRAPPED);
        break;
    }
    return false;
}

bool rw_mpi_wrap(bool is_starting)
{
    bool is_fresh = !rw_process_segment || rw_process_segment->header.phase == RW_PHASE_LOADED;
    if (is_fresh && !rw_objects_visit(is_wrapped_library, NULL))
        rw_objects_visit(wrap_library, &is_starting);
    has_library &= rw_process_segment != NULL;
    rw_objects_visit(wrap_caller, NULL);
    return has_library;
}
