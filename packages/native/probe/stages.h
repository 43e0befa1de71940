/*
 * The probe has two stages. The first, in preload/, is in every process of a run and does next to nothing. It
 * loads the second, which is all the rest, only into a process that has MPI and into a launcher.
 */
#ifndef RW_PROBE_STAGES_H
#define RW_PROBE_STAGES_H

#include <stdbool.h>

#define RW_EXPORT __attribute__((visibility("default")))

#define RW_FIRST_STAGE "librankwatch-probe.so"
#define RW_SECOND_STAGE "librankwatch-probe-stage2.so"

/* Wraps what has been loaded since the last call. `is_starting` until the program's own code has had a turn.
 */
RW_EXPORT void rankwatch_probe_scan(bool is_starting);

/* By the name of the program that the links lead to. */
#define RW_LAUNCHERS(LAUNCHER)           \
    LAUNCHER("orterun", open_mpi_4)      \
    LAUNCHER("prte", open_mpi_5)         \
    LAUNCHER("prterun", open_mpi_5)      \
    LAUNCHER("mpiexec.hydra", hydra)     \
    LAUNCHER("srun", srun)               \
    LAUNCHER("apptainer", apptainer)     \
    LAUNCHER("singularity", singularity) \
    LAUNCHER("rankwatch-test-job", test_job)

/* `launcher` counts the rows above. `probe` is the first stage as LD_PRELOAD names it. */
RW_EXPORT void rankwatch_probe_adapt(unsigned launcher, char **words, const char *probe);

#endif
