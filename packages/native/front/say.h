#ifndef RW_FRONT_SAY_H
#define RW_FRONT_SAY_H

/* Writes one line of rankwatch's own to stderr. If stderr is full or closed, the line is dropped. */
__attribute__((format(printf, 1, 2))) void rw_say(const char *format, ...);

#endif
