#include "telemetry/hash.h"
#include "telemetry/segment.h"

#include <string.h>

static const char *const ALLOWED_PREFIXES[] = {
    "OMPI_MCA_btl", "OMPI_MCA_pml", "OMPI_MCA_mtl", "OMPI_MCA_coll",  "OMPI_MCA_osc",        "OMPI_MCA_mpi_",
    "MPIR_CVAR_",   "UCX_",         "FI_",          "I_MPI_FABRICS=", "I_MPI_OFI_PROVIDER=",
};

/* Providers take credentials through settings with the same prefixes, and Hydra tells each host its name in
 * one. */
static const char *const REFUSED_WORDS[] = {"key",  "token",  "secret",    "passw",
                                            "auth", "cookie", "_HOSTNAME="};

static bool is_recordable(const char *entry)
{
    bool is_allowed = false;
    for (size_t index = 0; index < sizeof ALLOWED_PREFIXES / sizeof *ALLOWED_PREFIXES; index++)
        is_allowed |= strncmp(entry, ALLOWED_PREFIXES[index], strlen(ALLOWED_PREFIXES[index])) == 0;
    for (size_t index = 0; is_allowed && index < sizeof REFUSED_WORDS / sizeof *REFUSED_WORDS; index++)
        is_allowed = !strcasestr(entry, REFUSED_WORDS[index]);
    return is_allowed && !strchr(entry, '\n');
}

void rw_segment_record_settings(struct rw_segment *segment, char *const *environment)
{
    char *settings = segment->settings[0];
    size_t used = 0;
    uint64_t hash = rw_hash_bytes(0, segment->header.library, strlen(segment->header.library));
    for (; environment && *environment; environment++) {
        size_t length = strlen(*environment);
        if (!is_recordable(*environment) || used + length + 1 >= RW_SETTINGS_BYTES)
            continue;
        memcpy(settings + used, *environment, length);
        settings[used + length] = '\n';
        used += length + 1;
        /* A sum, since their order is no difference. */
        hash += rw_hash_bytes(0, *environment, length);
    }
    settings[used] = '\0';
    segment->header.setup_hash = (uint32_t)hash | 1;
}
