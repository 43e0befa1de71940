/*
 * The test job of `rankwatch doctor --site`. It needs no MPI: the probe knows it by its name, and hands a
 * segment over as for a rank. It says what its task has been given, and ends with its stdin.
 */
#include "telemetry/handover.h"

#include <stdio.h>
#include <stdlib.h>

static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);
    return value ? value : "-";
}

int main(void)
{
    printf("%s %s %s %s %s\n", value_of("SLURM_JOB_ID"), value_of("SLURM_JOB_PARTITION"),
           value_of("SLURM_NTASKS"), value_of("SLURMD_NODENAME"), getenv(RW_SITE_VARIABLE) ? "yes" : "no");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
