#include "probe/launcher.h"

#include "telemetry/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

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

/* Hydra names no job, but its ranks on a host hold sockets that one proxy made. */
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

struct rw_launch rw_launcher_identify(void)
{
    struct rw_launch launch = {0};
    for (size_t index = 0; launch.size == 0 && index < sizeof PLACES / sizeof *PLACES; index++) {
        int32_t rank = read_number(PLACES[index].rank);
        int32_t size = read_number(PLACES[index].size);
        if (rank >= 0 && rank < size)
            launch = (struct rw_launch){.rank = rank, .size = size};
    }
    snprintf(launch.world, sizeof launch.world, "%d %.8s %.16s %.56s", find_pmi_server(),
             text_of("SLURM_STEP_ID"), text_of("PMI_PORT"), text_of("PMIX_NAMESPACE"));
    return launch;
}
