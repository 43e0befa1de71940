#include "probe/preload/containers.h"

#include "probe/preload/environment.h"
#include "probe/stages.h"
#include "telemetry/handover.h"

static bool is_runtime(const char *name)
{
    return strcmp(name, "apptainer") == 0 || strcmp(name, "singularity") == 0;
}

/* In place, since a Go program reads only the strings that it was started with. */
void rw_leave_container_alone(const char *program)
{
    if (!is_runtime(rw_base_name(program)) || rw_variable_value("APPTAINERENV_" RW_SITE_VARIABLE "=") ||
        rw_variable_value("SINGULARITYENV_" RW_SITE_VARIABLE "="))
        return;
    char *kept = (char *)rw_variable_value(RW_PRELOAD_VARIABLE);
    char *end = kept;
    for (const char *entry = kept; entry && *entry;) {
        size_t length = strcspn(entry, ": ");
        const char *name = strstr(entry, RW_FIRST_STAGE);
        const char *next = entry + length + (entry[length] != '\0');
        while (entry < next && (!name || name >= next))
            *end++ = *entry++;
        entry = next;
    }
    if (end != kept && (end[-1] == ':' || end[-1] == ' '))
        end--;
    if (end)
        *end = '\0';
}
