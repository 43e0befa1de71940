#ifndef RW_FRONT_UNWATCHED_H
#define RW_FRONT_UNWATCHED_H

/* Says why the job cannot be watched, and replaces the front with it. `arguments` are all of rankwatch's. */
_Noreturn void rw_run_unwatched(char **arguments, const char *cause);

#endif
