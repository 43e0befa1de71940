#include "probe/mpi/abi.h"

#include "probe/symbols.h"

#include <ctype.h>
#include <dlfcn.h>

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
    .group_null = 0x108,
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
    .group_null = 0x08000000,
    .request_null = 0x2c000000,
    .datatype_null = 0x0c000000,
    .status_ignore = 1,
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

/* The program's copy of a global, if it has one, is the one that the library uses too. */
static rw_word find_global(void *library, const char *name)
{
    void *own = dlsym(library, name);
    void *copied = own ? dlsym(RTLD_DEFAULT, name) : NULL;
    return (rw_word)(copied ? copied : own);
}

static bool choose_layout(void *library, struct rw_mpi_abi *abi)
{
    int (*get_abi_version)(int *, int *) = (int (*)(int *, int *))dlsym(library, "PMPI_Abi_get_version");
    int major = -1;
    int minor = -1;
    if (get_abi_version && get_abi_version(&major, &minor) == 0 && major > 0) {
        *abi = STANDARD;
        return major == 1;
    }
    if (dlsym(library, "ompi_mpi_comm_world")) {
        *abi = OPEN_MPI;
        abi->comm_world = find_global(library, "ompi_mpi_comm_world");
        abi->comm_self = find_global(library, "ompi_mpi_comm_self");
        abi->comm_null = find_global(library, "ompi_mpi_comm_null");
        abi->group_null = find_global(library, "ompi_mpi_group_null");
        abi->request_null = find_global(library, "ompi_request_null");
        abi->datatype_null = find_global(library, "ompi_mpi_datatype_null");
        return abi->comm_self && abi->comm_null && abi->request_null && abi->datatype_null;
    }
    /* MPI_DUP_FN expands to this name, which makes it part of the ABI that MPICH's derivatives share. */
    *abi = MPICH;
    return dlsym(library, "MPIR_Dup_fn") != NULL;
}

static bool find_functions(void *library, struct rw_mpi_library *functions)
{
    const struct {
        const char *name;
        void *field;
    } wanted[] = {
        {"PMPI_Comm_rank", &functions->comm_rank},
        {"PMPI_Comm_size", &functions->comm_size},
        {"PMPI_Comm_test_inter", &functions->comm_test_inter},
        {"PMPI_Comm_group", &functions->comm_group},
        {"PMPI_Comm_remote_group", &functions->comm_remote_group},
        {"PMPI_Comm_create_keyval", &functions->comm_create_keyval},
        {"PMPI_Comm_free_keyval", &functions->comm_free_keyval},
        {"PMPI_Comm_set_attr", &functions->comm_set_attr},
        {"PMPI_Group_size", &functions->group_size},
        {"PMPI_Group_translate_ranks", &functions->group_translate_ranks},
        {"PMPI_Group_free", &functions->group_free},
        {"PMPI_Type_size_x", &functions->type_size},
        {"PMPI_Test_cancelled", &functions->test_cancelled},
        {"PMPI_Query_thread", &functions->query_thread},
        {"PMPI_Error_class", &functions->error_class},
        {"PMPI_Error_string", &functions->error_string},
    };
    for (size_t index = 0; index < sizeof wanted / sizeof *wanted; index++) {
        void *function = dlsym(library, wanted[index].name);
        if (!function)
            return false;
        memcpy(wanted[index].field, &function, sizeof function);
    }
    return true;
}

/* "MPICH Version:\t4.0.2\n..." gives "MPICH 4.0.2", and "Open MPI v4.1.4, package: ..." gives "Open MPI
 * v4.1.4". */
static void read_name(void *library, char *name, size_t name_bytes)
{
    static char version[VERSION_BYTES + 1];
    static const char FILLER[] = "Version:";
    int (*get_version)(char *, int *) = (int (*)(char *, int *))dlsym(library, "PMPI_Get_library_version");
    int length = 0;
    size_t used = 0;
    if (!get_version || get_version(version, &length) != 0)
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

bool rw_mpi_abi_detect(void)
{
    /* A function that no profiling tool replaces leads to the library itself. */
    void *anchor = rw_symbol_next("PMPI_Comm_rank");
    Dl_info place;
    void *library =
        anchor && dladdr(anchor, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool is_known =
        library && choose_layout(library, &rw_mpi_abi) && find_functions(library, &rw_mpi_abi.library);
    if (library)
        read_name(library, rw_mpi_abi.name, sizeof rw_mpi_abi.name);
    dlerror();
    return is_known;
}
