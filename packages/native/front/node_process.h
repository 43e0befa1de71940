/* Starts the watcher's Node so that it shares as little as possible with the job. */
#ifndef RW_FRONT_NODE_PROCESS_H
#define RW_FRONT_NODE_PROCESS_H

#include <sys/types.h>

#include "front/capture.h"

struct rw_node_descriptors {
    /* Its end of the socket to the front. */
    int socket;
    struct rw_output_copy captured_output;
    /* Becomes its descriptor 2. The real stderr gets another number, for the lines that the user should see.
     */
    int crash_output;
};

/* Returns the pid, or -1. */
pid_t rw_node_process_start(char **arguments, struct rw_node_descriptors descriptors);

#endif
