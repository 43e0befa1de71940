/* Open MPI passes to other hosts only the variables that are named, by -x or in mca_base_env_list. Version 4
 * aborts a job that uses both, and keeps its -x options in a list of its own that holds for every program of
 * an MPMD job. */
#include "probe/launchers/adapter.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIST "mca_base_env_list"

static const struct rw_grammar GRAMMAR = {
    .one_value =
        " n np c N npernode npersocket H host hostfile machinefile default-hostfile rankfile rf x map-by"
        " rank-by bind-to cpu-set cpu-list wd wdir path prefix timeout output-filename output stdin"
        " display tune am ",
    .two_values = " mca gmca prtemca pmixmca omca ",
};

static bool file_names_variables(const char *path)
{
    FILE *file = fopen(path, "re");
    char line[256];
    bool is_found = false;
    while (file && !is_found && fgets(line, sizeof line, file)) {
        const char *text = line + strspn(line, " \t");
        is_found = *text != '#' && (strstr(text, LIST) || strncmp(text, "-x", 2) == 0);
    }
    if (file)
        fclose(file);
    return is_found;
}

static bool files_name_variables(const char *folder, const char *pattern)
{
    char path[PATH_MAX];
    glob_t found;
    if (!folder || snprintf(path, sizeof path, "%s/%s", folder, pattern) >= PATH_MAX ||
        glob(path, 0, NULL, &found) != 0)
        return false;
    bool is_found = false;
    for (size_t index = 0; index < found.gl_pathc; index++)
        is_found |= file_names_variables(found.gl_pathv[index]);
    globfree(&found);
    return is_found;
}

/* A list in the environment would replace one in a file, or conflict with it. */
static bool is_list_in_file(void)
{
    char bin[PATH_MAX] = "";
    char *slash = readlink("/proc/self/exe", bin, sizeof bin - 1) > 0 ? strrchr(bin, '/') : NULL;
    if (slash)
        *slash = '\0';
    return files_name_variables(getenv("HOME"), ".openmpi/mca-params.conf") ||
           files_name_variables(getenv("OPAL_SYSCONFDIR"), "openmpi-mca-params*.conf") ||
           files_name_variables(bin, "../etc/openmpi-mca-params*.conf") ||
           files_name_variables("/etc", "openmpi*/openmpi-mca-params*.conf");
}

static bool moves_list(const char *parameter)
{
    static const char *const names[] = {LIST "_delimiter", "mca_base_envar_file_prefix",
                                        "mca_base_param_file_prefix", "mca_base_param_files"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        char variable[64];
        snprintf(variable, sizeof variable, "OMPI_MCA_%s", names[index]);
        if (parameter ? strcmp(parameter, names[index]) == 0 : getenv(variable) != NULL)
            return true;
    }
    return false;
}

static void adapt(char **words, const char *own_list)
{
    bool is_done_or_unsafe = moves_list(NULL);
    for (struct rw_option option = {.word = words}; rw_next_option(&GRAMMAR, &option);) {
        const char *parameter = rw_option_is(&option, GRAMMAR.two_values) ? option.word[1] : NULL;
        if (rw_option_is(&option, " x ") && strncmp(option.value, "LD_PRELOAD=", 11) == 0) {
            rw_replace_value(&option, rw_with_probe(option.value));
        } else if (parameter && strcmp(parameter, LIST) == 0 && !is_done_or_unsafe) {
            rw_replace_value(&option, rw_with_variables(option.value, ';', "LD_PRELOAD"));
            is_done_or_unsafe = true;
        } else if (rw_option_is(&option, " tune am ") || (parameter && moves_list(parameter))) {
            is_done_or_unsafe = true;
        }
    }
    /* The grammar may have stopped short of it. */
    for (char **word = words; *word; word++)
        is_done_or_unsafe |=
            strcmp(*word, LIST) == 0 || strcmp(*word, "--tune") == 0 || strcmp(*word, "-tune") == 0;
    if (is_done_or_unsafe)
        return;

    const char *variable = getenv("OMPI_MCA_" LIST) ? "OMPI_MCA_" LIST : own_list;
    const char *list = getenv(variable);
    if (list || !is_list_in_file())
        setenv(variable, rw_with_variables(list ? list : "", ';', "LD_PRELOAD"), 1);
}

void rw_adapt_open_mpi_4(char **words)
{
    adapt(words, "OMPI_MCA_" LIST "_internal");
}

void rw_adapt_open_mpi_5(char **words)
{
    adapt(words, "OMPI_MCA_" LIST);
}
