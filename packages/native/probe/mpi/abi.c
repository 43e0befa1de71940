#include "probe/mpi/abi.h"

#include <ctype.h>

/* The largest MPI_MAX_LIBRARY_VERSION_STRING of the three. */
enum {
    VERSION_BYTES = 8192
};

struct rw_mpi_abi rw_mpi_abi;

static const struct rw_mpi_abi STANDARD = {
    .handle_bytes = 8,
    .comm_world = 0x101,
    .comm_self = 0x102,
    .comm_null = 0x100,
    .group_empty = 0x109,
    .request_null = 0x180,
    .datatype_null = 0x200,
    .status_bytes = 32,
    .any_source = -1,
    .any_tag = -2,
    .lock_exclusive = 301,
    .thread_levels = {1024, 2048, 4096},
};

static const struct rw_mpi_abi MPICH = {
    .handle_bytes = 4,
    .comm_world = 0x44000000,
    .comm_self = 0x44000001,
    .comm_null = 0x04000000,
    .group_empty = 0x48000000,
    .request_null = 0x2c000000,
    .datatype_null = 0x0c000000,
    .status_bytes = 20,
    .source_offset = 8,
    .any_source = -2,
    .any_tag = -1,
    .lock_exclusive = 234,
    .thread_levels = {1, 2, 3},
};

/* Its handles are the addresses of globals, found at run time. */
static const struct rw_mpi_abi OPEN_MPI = {
    .handle_bytes = 8,
    .status_bytes = 24,
    .any_source = -1,
    .any_tag = -1,
    .lock_exclusive = 1,
    .thread_levels = {1, 2, 3},
};

enum rw_mpi_family rw_mpi_family_of(const struct rw_object *object)
{
    static const char STANDARD_NAME[] = "libmpi_abi.";
    /* A profiling tool may define PMPI_ names too, but has no reason to replace this one. */
    if (!rw_object_symbol(object, "PMPI_Init") || !rw_object_symbol(object, "PMPI_Comm_rank"))
        return RW_MPI_UNKNOWN;
    /* The standard gives the library this name. */
    if (strncmp(object->soname, STANDARD_NAME, strlen(STANDARD_NAME)) == 0)
        return RW_MPI_STANDARD;
    if (rw_object_symbol(object, "ompi_mpi_comm_world"))
        return RW_MPI_OPEN_MPI;
    /* MPI_DUP_FN expands to this name, which makes it part of the ABI that MPICH's derivatives share. */
    return rw_object_symbol(object, "MPIR_Dup_fn") ? RW_MPI_MPICH : RW_MPI_UNKNOWN;
}

/* The program's copy of a global, if it has one, comes first, and is the one that the library uses too. */
static bool find_globals(struct rw_mpi_abi *abi)
{
    abi->comm_world = (rw_word)rw_objects_find("ompi_mpi_comm_world");
    abi->comm_self = (rw_word)rw_objects_find("ompi_mpi_comm_self");
    abi->comm_null = (rw_word)rw_objects_find("ompi_mpi_comm_null");
    abi->group_empty = (rw_word)rw_objects_find("ompi_mpi_group_empty");
    abi->request_null = (rw_word)rw_objects_find("ompi_request_null");
    abi->datatype_null = (rw_word)rw_objects_find("ompi_mpi_datatype_null");
    return abi->comm_self && abi->comm_null && abi->group_empty && abi->request_null && abi->datatype_null;
}

static bool find_functions(const struct rw_object *library, struct rw_mpi_library *functions)
{
    const struct {
        const char *name;
        void *field;
        bool is_optional;
    } wanted[] = {
        {"PMPI_Comm_rank", &functions->comm_rank, false},
        {"PMPI_Comm_size", &functions->comm_size, false},
        {"PMPI_Comm_remote_size", &functions->comm_remote_size, false},
        {"PMPI_Comm_test_inter", &functions->comm_test_inter, false},
        {"PMPI_Comm_group", &functions->comm_group, false},
        {"PMPI_Comm_remote_group", &functions->comm_remote_group, false},
        {"PMPI_Comm_create_keyval", &functions->comm_create_keyval, false},
        {"PMPI_Comm_free_keyval", &functions->comm_free_keyval, false},
        {"PMPI_Comm_set_attr", &functions->comm_set_attr, false},
        {"PMPI_Group_rank", &functions->group_rank, false},
        {"PMPI_Group_size", &functions->group_size, false},
        {"PMPI_Group_translate_ranks", &functions->group_translate_ranks, false},
        {"PMPI_Group_free", &functions->group_free, false},
        {"PMPI_Type_size_x", &functions->type_size, false},
        {"PMPI_Test_cancelled", &functions->test_cancelled, false},
        {"PMPI_Query_thread", &functions->query_thread, false},
        {"PMPI_Error_class", &functions->error_class, false},
        {"PMPI_Error_string", &functions->error_string, false},
        {"PMPI_Get_library_version", &functions->get_library_version, false},
        {"PMPI_Abi_get_version", &functions->abi_get_version, true},
        {"PMPI_Group_from_session_pset", &functions->group_from_session_pset, true},
        {"PMPI_Type_f2c", &functions->type_f2c, true},
    };
    for (size_t index = 0; index < sizeof wanted / sizeof *wanted; index++) {
        void *function = rw_object_find(library, wanted[index].name);
        if (!function && !wanted[index].is_optional)
            return false;
        memcpy(wanted[index].field, &function, sizeof function);
    }
    return true;
}

bool rw_mpi_abi_adopt(const struct rw_object *library)
{
    enum rw_mpi_family family = rw_mpi_family_of(library);
    rw_mpi_abi = family == RW_MPI_STANDARD ? STANDARD : family == RW_MPI_MPICH ? MPICH : OPEN_MPI;
    rw_mpi_abi.family = family;
    rw_mpi_abi.code = library->range;
    return (family != RW_MPI_OPEN_MPI || find_globals(&rw_mpi_abi)) &&
           find_functions(library, &rw_mpi_abi.library);
}

/* "MPICH Version:\t4.0.2\n..." gives "MPICH 4.0.2", and "Open MPI v4.1.4, package: ..." gives "Open MPI
 * v4.1.4". */
static void read_name(char *name, size_t name_bytes)
{
    static char version[VERSION_BYTES + 1];
    static const char FILLER[] = "Version:";
    int length = 0;
    size_t used = 0;
    if (rw_mpi_abi.library.get_library_version(version, &length) != 0)
        return;

    version[strcspn(version, ",\n")] = '\0';
    for (const char *next = version; *next && used < name_bytes - 1; next++) {
        if (strncmp(next, FILLER, strlen(FILLER)) == 0)
            next += strlen(FILLER) - 1;
        else if (!isspace((unsigned char)*next))
            name[used++] = *next;
        else if (used > 0 && name[used - 1] != ' ')
            name[used++] = ' ';
    }
    name[used] = '\0';
}

bool rw_mpi_abi_confirm(void)
{
    int major = -1;
    int minor = -1;
    read_name(rw_mpi_abi.name, sizeof rw_mpi_abi.name);
    if (rw_mpi_abi.library.abi_get_version)
        rw_mpi_abi.library.abi_get_version(&major, &minor);
    return rw_mpi_abi.family == RW_MPI_STANDARD ? major == 1 : major <= 0;
}
