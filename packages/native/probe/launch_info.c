#include "probe/launch_info.h"

#include "telemetry/hash.h"
#include "telemetry/layout.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* Wrapper scripts and tools between a launcher and its rank. */
    MAX_WRAPPERS = 16
};

/* Inner launchers first: mpirun inside a Slurm step sets both. */
static const struct numbering {
    const char *rank;
    const char *size;
} NUMBERINGS[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

/* -1 unless the variable is a whole number that a rank or size can be. */
static int32_t read_number(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return text && end != text && *end == '\0' && number >= 0 && number <= RW_MAX_RANKS ? (int32_t)number
                                                                                        : -1;
}

static const char *text_of(const char *variable)
{
    const char *text = getenv(variable);
    return text ? text : "";
}

/* The ranks of one job on one host hold sockets that one process of their launcher made. */
static int find_pmi_server(void)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(read_number("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}

/* Returns the first entry of a process's file that starts with `prefix`, to be freed, or NULL. */
static char *find_entry(int pid, const char *name, int delimiter, const char *prefix)
{
    char path[64];
    char *entry = NULL;
    size_t room = 0;
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *file = fopen(path, "re");
    bool is_found = false;
    while (file && !is_found && getdelim(&entry, &room, delimiter, file) > 0)
        is_found = strncmp(entry, prefix, strlen(prefix)) == 0;
    if (file)
        fclose(file);
    if (is_found)
        return entry;
    free(entry);
    return NULL;
}

/* The nearest ancestor that was not itself started as a rank. It may have started several jobs. */
static int find_starter(const char *rank_variable)
{
    char prefix[32];
    int pid = getppid();
    snprintf(prefix, sizeof prefix, "%s=", rank_variable);
    for (int step = 0; step < MAX_WRAPPERS; step++) {
        char *rank = find_entry(pid, "environ", '\0', prefix);
        char *parent = rank ? find_entry(pid, "status", '\n', "PPid:") : NULL;
        bool is_wrapper = parent != NULL;
        if (is_wrapper)
            pid = (int)strtol(parent + strlen("PPid:"), NULL, 10);
        free(rank);
        free(parent);
        if (!is_wrapper)
            break;
    }
    return pid;
}

/* A launcher inside a step passes the step's variables on, but not with numbers that agree with its own. */
static bool is_slurm_task(const struct rw_launch_info *launch)
{
    return getenv("SLURM_STEP_ID") && !getenv("MPI_LOCALRANKID") && !getenv("OMPI_COMM_WORLD_RANK") &&
           read_number("SLURM_PROCID") == launch->rank && read_number("SLURM_STEP_NUM_TASKS") == launch->size;
}

/* Inner launchers first. Returns false for one that gives its jobs no name that is known to hold across
 * hosts. */
static bool name_by_launcher(struct rw_launch_info *launch)
{
    /* Open MPI 4 has only 16 bits to name a job, but it also gives each a random key. */
    const char *key = text_of("OMPI_MCA_orte_precondition_transports");
    if (getenv("OMPI_COMM_WORLD_RANK") && getenv("PMIX_NAMESPACE"))
        snprintf(launch->world, sizeof launch->world, "pmix %.80s %08" PRIx32, text_of("PMIX_NAMESPACE"),
                 (uint32_t)rw_hash_bytes(0, key, strlen(key)));
    else if (getenv("MPI_LOCALRANKID") && getenv("RANKWATCH_LAUNCH") && !launch->is_spawned)
        snprintf(launch->world, sizeof launch->world, "hydra %.64s", text_of("RANKWATCH_LAUNCH"));
    else if (getenv("PALS_APID"))
        snprintf(launch->world, sizeof launch->world, "pals %.64s", text_of("PALS_APID"));
    else if (is_slurm_task(launch))
        snprintf(launch->world, sizeof launch->world, "slurm %.16s.%.16s", text_of("SLURM_JOB_ID"),
                 text_of("SLURM_STEP_ID"));
    return launch->world[0] != '\0';
}

/* Each host's ranks then pass for a job of their own. Returns whether they share a process manager's job. */
static bool name_by_host(struct rw_launch_info *launch, const char *rank_variable)
{
    char host[HOST_NAME_MAX + 1] = "";
    int server = find_pmi_server();
    bool is_unique = server > 0 || getenv("PMI_PORT") || getenv("PMIX_NAMESPACE");
    int starter = is_unique || !rank_variable ? server : find_starter(rank_variable);
    uint64_t names = rw_hash_bytes(0, text_of("PMI_PORT"), strlen(text_of("PMI_PORT")));
    names = rw_hash_bytes(names, text_of("PMIX_NAMESPACE"), strlen(text_of("PMIX_NAMESPACE")));
    gethostname(host, sizeof host - 1);
    snprintf(launch->world, sizeof launch->world, "host %.56s %d %" PRIx64, host, starter, names);
    return is_unique;
}

void rw_launch_info_read(struct rw_launch_info *launch)
{
    const char *rank_variable = NULL;
    for (size_t index = 0; !rank_variable && index < sizeof NUMBERINGS / sizeof *NUMBERINGS; index++) {
        int32_t rank = read_number(NUMBERINGS[index].rank);
        int32_t size = read_number(NUMBERINGS[index].size);
        if (rank >= 0 && rank < size) {
            *launch = (struct rw_launch_info){.rank = rank, .size = size};
            rank_variable = NUMBERINGS[index].rank;
        }
    }
    launch->pmi_fd = read_number("PMI_FD") > 0 ? read_number("PMI_FD") : 0;
    launch->is_spawned = read_number("PMI_SPAWNED") > 0 || getenv("OMPI_PARENT_PORT");
    launch->is_world_unique = name_by_launcher(launch) || name_by_host(launch, rank_variable);
}
