/* host/test_job is no launcher, but is known by its name as they are. */
#include "probe/attach.h"
#include "probe/launchers/adapter.h"
#include "probe/process.h"

void rw_adapt_test_job(char **words)
{
    (void)words;
    if (rw_process_attach())
        rw_process_leave_unwatched("it is the test job of `rankwatch doctor`, and has no MPI");
}
