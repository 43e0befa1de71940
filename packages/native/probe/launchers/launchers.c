/* Runs a launcher's adapter, in the launcher, for the first stage. */
#include "probe/launchers/adapter.h"
#include "probe/stages.h"

void rankwatch_probe_adapt(unsigned launcher, char **words, const char *probe)
{
#define ADAPTER(program, adapter) rw_adapt_##adapter,
    static void (*const ADAPTERS[])(char **words) = {RW_LAUNCHERS(ADAPTER)};
    rw_probe_path = probe;
    if (launcher < sizeof ADAPTERS / sizeof *ADAPTERS)
        ADAPTERS[launcher](words);
}
