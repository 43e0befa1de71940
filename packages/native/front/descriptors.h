/* The job gets exactly the descriptors that the front was given. All that the front opens is closed on exec.
 */
#ifndef RW_FRONT_DESCRIPTORS_H
#define RW_FRONT_DESCRIPTORS_H

#include <stdbool.h>
#include <stddef.h>

/* Fills any closed one of 0, 1 and 2 until the next exec, so that nothing else is opened under its number. */
void rw_descriptors_reserve_standard(void);

bool rw_descriptor_is_inherited(int descriptor);
bool rw_descriptor_await_input(int descriptor, int timeout_ms);

/*
 * Streams are the inherited pipes, sockets and devices other than stderr. Whoever is at their other end must
 * see it when the job closes them. Files stay open, since closing one would drop the process's locks on it.
 */
void rw_descriptors_list_streams(char *text, size_t size);
void rw_descriptors_close_streams(void);

void rw_descriptors_close_others(const int *kept, size_t count);

#endif
