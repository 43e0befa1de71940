/* HEALTHY, 2 ranks: prints what the loader says about MPI's names, and sends one message by each way to call.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

typedef __typeof__(MPI_Send) send_function;

void MPI_Not_in_any_library(void) __attribute__((weak));
void ompi_mpi_init(void) __attribute__((weak));
void MPIR_Err_create_code(void) __attribute__((weak));

static send_function *const in_constant = MPI_Send;
static send_function *in_variable = PMPI_Send;
static send_function *from_constructor;

__attribute__((constructor)) static void look_up_early(void)
{
    from_constructor = dlsym(RTLD_DEFAULT, "MPI_Send");
}

static void print_place(const char *name)
{
    Dl_info place = {0};
    void *function = dlsym(RTLD_NEXT, name);
    if (!function || !dladdr(function, &place)) {
        printf("%s is undefined: %s\n", name, dlerror());
        return;
    }
    printf("%s is in %s, at the start of %s: %d\n", name, place.dli_fname, place.dli_sname,
           place.dli_saddr == function);
}

static void print_names(void)
{
    static const char *const NAMES[] = {"MPI_Init",         "PMPI_Send",       "MPI_Send_c",
                                        "MPI_Session_init", "MPIX_Comm_agree", "MPI_Wtime",
                                        "mpi_send_f08_",    "fi_fabric",       "PMIx_Get",
                                        "ucp_ep_create",    "accept4",         "rankwatch_probe_scan"};
    for (size_t index = 0; index < sizeof NAMES / sizeof *NAMES; index++)
        print_place(NAMES[index]);
    printf("weak: %d %d %d\n", !MPI_Not_in_any_library, !ompi_mpi_init, !MPIR_Err_create_code);
    printf("by version: %d %d\n", dlvsym(RTLD_NEXT, "write", "GLIBC_2.2.5") == dlsym(RTLD_NEXT, "write"),
           dlvsym(RTLD_NEXT, "write", "NO_SUCH_VERSION") == NULL);
}

/* As a program does that wants the library which it is linked with, whatever its name. */
static void *open_own_library(void)
{
    Dl_info place;
    dladdr(dlsym(RTLD_NEXT, "MPI_Init"), &place);
    return dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD);
}

int main(int argc, char **argv)
{
    int rank;
    int word = 0;
    int first_errno = errno;
    const char *first_error = dlerror();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    send_function *ways[] = {MPI_Send,
                             PMPI_Send,
                             in_constant,
                             in_variable,
                             from_constructor,
                             dlsym(RTLD_NEXT, "MPI_Send"),
                             dlsym(open_own_library(), "MPI_Send"),
                             dlsym(open_own_library(), "PMPI_Send")};
    if (rank == 0) {
        printf("at the start: errno %d, dlerror %d\n", first_errno, first_error != NULL);
        print_names();
    }
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
        if (rank == 0) {
            printf("way %zu is the same function: %d %d\n", way, ways[way] == MPI_Send,
                   ways[way] == PMPI_Send);
            ways[way](&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
        } else {
            PMPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        puts("done");
    return MPI_Finalize();
}
