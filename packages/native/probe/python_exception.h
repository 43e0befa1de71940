/*
 * Publishes the uncaught exception on which Python exits. By the time of MPI_Finalize the interpreter has
 * freed it, so it cannot be read from outside. No method of the program's is called, not even `__str__`.
 */
#ifndef RW_PROBE_PYTHON_EXCEPTION_H
#define RW_PROBE_PYTHON_EXCEPTION_H

/* Call it once, while the interpreter is initialised. Needs no interpreter lock. */
void rw_python_watch_exceptions(void);

#endif
