/*
 * The three MPI ABIs, without their headers. Arguments travel as machine words, and what differs between the
 * ABIs is in this one table.
 */
#ifndef RW_PROBE_MPI_ABI_H
#define RW_PROBE_MPI_ABI_H

#include "probe/arity.h"
#include "probe/elf/object.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Large enough for any ABI's MPI_Status. */
struct rw_mpi_status {
    _Alignas(8) int32_t words[8];
};

/* The library's own functions, from before the probe stood in front of any, for questions that send no
 * message. */
struct rw_mpi_library {
    int (*comm_rank)(rw_word comm, int *rank);
    int (*comm_size)(rw_word comm, int *size);
    int (*comm_remote_size)(rw_word comm, int *size);
    int (*comm_test_inter)(rw_word comm, int *is_inter);
    int (*comm_group)(rw_word comm, rw_word *group);
    int (*comm_remote_group)(rw_word comm, rw_word *group);
    int (*comm_create_keyval)(void *copy, void *destroy, int *key, void *state);
    int (*comm_free_keyval)(int *key);
    int (*comm_set_attr)(rw_word comm, int key, void *value);
    int (*group_rank)(rw_word group, int *rank);
    int (*group_size)(rw_word group, int *size);
    int (*group_translate_ranks)(rw_word from, int count, const int *ranks, rw_word to, int *translated);
    int (*group_free)(rw_word *group);
    int (*type_size)(rw_word type, int64_t *size);
    int (*test_cancelled)(const void *status, int *is_cancelled);
    int (*query_thread)(int *level);
    int (*error_class)(int code, int *class);
    int (*error_string)(int code, char *text, int *length);
    int (*get_library_version)(char *text, int *length);
    /* These may be NULL. */
    int (*abi_get_version)(int *major, int *minor);
    int (*group_from_session_pset)(rw_word session, const char *name, rw_word *group);
    rw_word (*type_f2c)(int index);
};

enum rw_mpi_family {
    RW_MPI_UNKNOWN,
    RW_MPI_OPEN_MPI,
    RW_MPI_MPICH,
    RW_MPI_STANDARD,
};

struct rw_mpi_abi {
    enum rw_mpi_family family;
    size_t handle_bytes;
    rw_word comm_world;
    rw_word comm_self;
    rw_word comm_null;
    rw_word group_empty;
    rw_word request_null;
    rw_word datatype_null;
    size_t status_bytes;
    /* Of MPI_SOURCE. MPI_TAG follows it in every ABI. */
    size_t source_offset;
    int any_source;
    int any_tag;
    int lock_exclusive;
    /* The value of MPI_THREAD_FUNNELED, _SERIALIZED and _MULTIPLE. */
    int thread_levels[3];
    struct rw_mpi_library library;
    struct rw_code_range code;
    char name[96];
};

extern struct rw_mpi_abi rw_mpi_abi;

/* By its symbols alone, since it may not have run its constructors yet. */
enum rw_mpi_family rw_mpi_family_of(const struct rw_object *object);

/* Fills rw_mpi_abi in, but for the name. Returns false if the library lacks something that the probe needs.
 */
bool rw_mpi_abi_adopt(const struct rw_object *library);

/* Call once MPI is initialised. Reads the name, and returns false for a version of the ABI that is not known.
 */
bool rw_mpi_abi_confirm(void);

/* The upper half of a word that carries a 32-bit handle is arbitrary. */
static inline rw_word rw_mpi_handle(rw_word word, size_t handle_bytes)
{
    return handle_bytes == 4 ? (uint32_t)word : word;
}

static inline rw_word rw_mpi_handle_at(rw_word array, size_t index, size_t handle_bytes)
{
    return handle_bytes == 4 ? ((const uint32_t *)array)[index] : ((const rw_word *)array)[index];
}

struct rw_mpi_envelope {
    int32_t source;
    int32_t tag;
};

static inline struct rw_mpi_envelope rw_mpi_envelope_of(const void *status)
{
    struct rw_mpi_envelope envelope;
    memcpy(&envelope, (const char *)status + rw_mpi_abi.source_offset, sizeof envelope);
    return envelope;
}

#endif
