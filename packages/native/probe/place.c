#include "probe/place.h"

#include "telemetry/layout.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Inner launchers first: mpirun inside a Slurm step sets both. */
static const struct {
    const char *rank;
    const char *size;
} PLACES[] = {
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

/* The ranks of an unknown launcher on one host hold sockets that one of its processes made. */
static int find_pmi_server(void)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(read_number("PMI_FD"), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}

static const char *text_of(const char *variable)
{
    const char *text = getenv(variable);
    return text ? text : "";
}

/* Inner launchers first. Where no name is known to hold across hosts, each host's ranks pass for a job of
 * their own: joining two jobs by mistake could prove a deadlock that does not exist. */
static void name_world(char *world, size_t bytes)
{
    char host[HOST_NAME_MAX + 1] = "";
    if (getenv("OMPI_COMM_WORLD_RANK") && getenv("PMIX_NAMESPACE"))
        snprintf(world, bytes, "pmix %.90s", text_of("PMIX_NAMESPACE"));
    else if (getenv("MPI_LOCALRANKID") && getenv("RANKWATCH_LAUNCH"))
        snprintf(world, bytes, "hydra %.64s", text_of("RANKWATCH_LAUNCH"));
    else if (getenv("SLURM_STEP_ID") && !getenv("MPI_LOCALRANKID") && !getenv("OMPI_COMM_WORLD_RANK"))
        snprintf(world, bytes, "slurm %.16s.%.16s", text_of("SLURM_JOB_ID"), text_of("SLURM_STEP_ID"));
    else if (gethostname(host, sizeof host - 1) == 0)
        snprintf(world, bytes, "host %.24s %d %.22s %.28s", host, find_pmi_server(), text_of("PMI_PORT"),
                 text_of("PMIX_NAMESPACE"));
}

struct rw_place rw_place_identify(void)
{
    struct rw_place place = {0};
    for (size_t index = 0; place.size == 0 && index < sizeof PLACES / sizeof *PLACES; index++) {
        int32_t rank = read_number(PLACES[index].rank);
        int32_t size = read_number(PLACES[index].size);
        if (rank >= 0 && rank < size)
            place = (struct rw_place){.rank = rank, .size = size};
    }
    place.pmi_fd = read_number("PMI_FD") > 0 ? read_number("PMI_FD") : 0;
    name_world(place.world, sizeof place.world);
    return place;
}
