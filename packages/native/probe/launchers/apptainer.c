/*
 * Apptainer passes on neither folders nor, under --containall, variables. They are added here and not in the
 * job's environment, where a script's own APPTAINER_BIND would replace the folders and leave the preload, and
 * where a folder that one node lacks would be fatal.
 */
#include "probe/launchers/adapter.h"
#include "probe/site.h"
#include "probe/stages.h"
#include "telemetry/handover.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only these take binds. Apptainer also calls itself, from inside the container's namespaces. */
static bool starts_container(char **words)
{
    char **word = words + 1;
    while (*word && **word == '-')
        word++;
    struct rw_option command = {0};
    snprintf(command.name, sizeof command.name, "%s", *word ? *word : "");
    return rw_option_is(&command, " exec run shell ");
}

/* Nothing can be bound into such a container where it has no folder yet. A program's own -w counts too, and
 * only leaves it unwatched. */
static bool may_be_writable(char **words)
{
    for (char **word = words; *word; word++) {
        bool is_short = (*word)[0] == '-' && (*word)[1] != '-';
        if (is_short ? strchr(*word, 'w') != NULL
                     : strncmp(*word, "--writable", 10) == 0 && (*word)[10] != '-')
            return true;
    }
    return getenv("APPTAINER_WRITABLE") || getenv("SINGULARITY_WRITABLE");
}

/* Of both stages, above the first's copies for each platform. */
static void find_probe_folder(char *folder, size_t folder_bytes)
{
    const char *end = strstr(rw_probe_path, "/$PLATFORM/");
    end = end ? end : strrchr(rw_probe_path, '/');
    snprintf(folder, folder_bytes, "%.*s", end ? (int)(end - rw_probe_path) : 0, rw_probe_path);
}

static bool can_bind(const char *folder)
{
    return folder[0] == '/' && !strpbrk(folder, ",:") && access(folder, X_OK) == 0;
}

static void pass_in(const char *prefix, const char *name, const char *value)
{
    char variable[64];
    snprintf(variable, sizeof variable, "%sENV_%s", prefix, name);
    if (value)
        setenv(variable, value, 0);
}

static void adapt(char **words, const char *prefix)
{
    static char probe_folder[PATH_MAX];
    char variable[64];
    char *binds = NULL;
    const char *site_folder = getenv(RW_SITE_VARIABLE);
    find_probe_folder(probe_folder, sizeof probe_folder);
    snprintf(variable, sizeof variable, "%sENV_" RW_SITE_VARIABLE, prefix);
    if (getenv(variable) || !starts_container(words) || may_be_writable(words) || !site_folder ||
        !rw_site_is_watching() || !can_bind(site_folder) || !can_bind(probe_folder))
        return;

    /* Apptainer takes Singularity's variable too, but only where it has none of its own. */
    snprintf(variable, sizeof variable, "%s_BIND", prefix);
    if (!getenv(variable) && getenv("SINGULARITY_BIND"))
        snprintf(variable, sizeof variable, "SINGULARITY_BIND");
    const char *own = getenv(variable);
    if (asprintf(&binds, "%s%s%s,%s", own ? own : "", own && *own ? "," : "", site_folder, probe_folder) < 0)
        return;
    setenv(variable, binds, 1);
    free(binds);
    /* This would replace what the user preloads. That is inherited along with the probe, or is meant not to
     * be. */
    const char *preload = getenv("LD_PRELOAD");
    if (preload && strcmp(preload, rw_probe_path) == 0 && !getenv("SINGULARITYENV_LD_PRELOAD"))
        pass_in(prefix, "LD_PRELOAD", rw_probe_path);
    pass_in(prefix, "RANKWATCH_LAUNCH", getenv("RANKWATCH_LAUNCH"));
    pass_in(prefix, RW_SITE_VARIABLE, site_folder);

    /* It is a Go program, which reads only the environment that it was started with. */
    snprintf(variable, sizeof variable, "%sENV_" RW_SITE_VARIABLE, prefix);
    ssize_t length = readlink("/proc/self/exe", probe_folder, sizeof probe_folder - 1);
    probe_folder[length > 0 ? length : 0] = '\0';
    if (getenv(variable))
        execv(probe_folder, words);
}

void rw_adapt_apptainer(char **words)
{
    adapt(words, "APPTAINER");
}

void rw_adapt_singularity(char **words)
{
    adapt(words, "SINGULARITY");
}
