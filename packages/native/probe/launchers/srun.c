/* srun passes the whole environment on, unless --export or its variables say otherwise. */
#include "probe/launchers/adapter.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct rw_grammar GRAMMAR = {
    .one_value =
        " A account b begin c cpus-per-task C constraint D chdir d dependency e error export G gpus gres"
        " gpus-per-node gpus-per-task gpu-bind hint i input J job-name jobid m distribution mem mem-bind"
        " mem-per-cpu mpi N nodes n ntasks ntasks-per-node ntasks-per-socket ntasks-per-core o output"
        " p partition q qos r relative reservation cpu-bind cpu_bind cpu-freq t time task-prolog"
        " task-epilog threads-per-core W wait w nodelist x exclude ",
    .two_values = "",
};

static const char *with_probe(const char *list)
{
    char preload[PATH_MAX + 16];
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s", rw_probe_path);
    if (strcasecmp(list, "ALL") == 0)
        return list;
    if (strcasecmp(list, "NONE") == 0 || strcasecmp(list, "NIL") == 0)
        return rw_with_variables("", ',', preload);
    bool has_all = strncasecmp(list, "ALL,", 4) == 0 || strcasestr(list, ",ALL,") ||
                   (strlen(list) > 4 && strcasecmp(list + strlen(list) - 4, ",ALL") == 0);
    /* With ALL, srun's own environment wins over the list. A preload that only rankwatch put there must not.
     */
    const char *own = getenv("LD_PRELOAD");
    if (has_all && strstr(list, "LD_PRELOAD=") && own && strcmp(own, rw_probe_path) == 0)
        unsetenv("LD_PRELOAD");
    return rw_with_variables(list, ',', has_all ? NULL : preload);
}

void rw_adapt_srun(char **words)
{
    static const char *const defaults[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV"};
    for (size_t index = 0; index < sizeof defaults / sizeof *defaults; index++) {
        const char *list = getenv(defaults[index]);
        if (list)
            setenv(defaults[index], with_probe(list), 1);
    }
    for (struct rw_option option = {.word = words}; rw_next_option(&GRAMMAR, &option);) {
        if (rw_option_is(&option, " export "))
            rw_replace_value(&option, with_probe(option.value));
    }
}
