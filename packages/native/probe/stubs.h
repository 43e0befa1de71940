/*
 * Stubs stand in front of functions that the probe learns of only at run time, whatever their parameters.
 * They come from a fixed pool in the probe's own code, so nothing is generated, and no memory becomes
 * executable.
 */
#ifndef RW_PROBE_STUBS_H
#define RW_PROBE_STUBS_H

#include "probe/arity.h"

#include <stdbool.h>
#include <stddef.h>

struct rw_stub;

#ifdef __aarch64__
#define RW_REGISTER_ARGUMENTS 8
#else
#define RW_REGISTER_ARGUMENTS 6
#endif

/* A call's integer arguments, as the stub found them. */
struct rw_frame {
    rw_word registers[RW_REGISTER_ARGUMENTS];
    rw_word frame_pointer;
    rw_word return_address;
    rw_word stack[];
};

typedef rw_word rw_stub_handler(const struct rw_stub *stub, const struct rw_frame *frame);

struct rw_stub {
    void (*body)(void);
    void *function;
    rw_stub_handler *handler;
    rw_word data;
};

/* Each returns the stub's address, the same for the same arguments, or NULL if the pool is used up. */

/* Calls the handler in the function's place. Neither may take or return a floating-point number. */
void *rw_stub_to_handler(void *function, rw_stub_handler *handler, rw_word data);

/* Stores its return address in rw_this_thread.outer_site, and jumps to the function. */
void *rw_stub_noting_site(void *function);

/* Stores the mark in *rw_stub_mark_target, and jumps to the function. */
void *rw_stub_leaving_mark(void *function, uint32_t mark);
extern uint32_t *rw_stub_mark_target;

bool rw_is_stub(const void *function);

/* From 1. Read no more than the function has. */
static inline rw_word rw_frame_argument(const struct rw_frame *frame, size_t position)
{
    return position <= RW_REGISTER_ARGUMENTS ? frame->registers[position - 1]
                                             : frame->stack[position - 1 - RW_REGISTER_ARGUMENTS];
}

/* Calls a function of `arity` arguments with those of the frame. */
rw_word rw_frame_forward(const struct rw_frame *frame, void *function, size_t arity);

#endif
