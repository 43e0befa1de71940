/* Finds the rest of rankwatch, and the Node to run it on. */
#ifndef RW_FRONT_INSTALLATION_H
#define RW_FRONT_INSTALLATION_H

#include <stdbool.h>

/* Must come first: it takes a variable of its own out of the environment. */
void rw_installation_find(void);

/* The user ran `node bin/rankwatch.js`, which replaced itself with the front. */
bool rw_installation_was_entered_by_node(void);

/* Replaces this process with Node, running bin/rankwatch.js. On failure it says why and exits. */
_Noreturn void rw_installation_exec_node(char **arguments);

#endif
