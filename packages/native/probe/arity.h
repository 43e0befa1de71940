/* Parameter and argument lists of each length, for wrappers that are made from a table. */
#ifndef RW_PROBE_ARITY_H
#define RW_PROBE_ARITY_H

#include <stdint.h>

/* Any integer, handle or pointer fits one on a 64-bit Linux, so the probe needs no library's headers. */
typedef uintptr_t rw_word;
_Static_assert(sizeof(rw_word) == 8, "the probe passes MPI_Count as a machine word");

#define RW_JOIN(left, right) RW_JOIN_EXPANDED(left, right)
#define RW_JOIN_EXPANDED(left, right) left##right

/* Applies `each` to the numbers from 1 to `count`, with commas between. No arguments are passed as one. */
#define RW_LIST(count, each) RW_JOIN(RW_LIST_, count)(each)
#define RW_LIST_0(each) each(1)
#define RW_LIST_1(each) each(1)
#define RW_LIST_2(each) RW_LIST_1(each), each(2)
#define RW_LIST_3(each) RW_LIST_2(each), each(3)
#define RW_LIST_4(each) RW_LIST_3(each), each(4)
#define RW_LIST_5(each) RW_LIST_4(each), each(5)
#define RW_LIST_6(each) RW_LIST_5(each), each(6)
#define RW_LIST_7(each) RW_LIST_6(each), each(7)
#define RW_LIST_8(each) RW_LIST_7(each), each(8)
#define RW_LIST_9(each) RW_LIST_8(each), each(9)
#define RW_LIST_10(each) RW_LIST_9(each), each(10)
#define RW_LIST_11(each) RW_LIST_10(each), each(11)
#define RW_LIST_12(each) RW_LIST_11(each), each(12)
#define RW_LIST_13(each) RW_LIST_12(each), each(13)

#define RW_PARAMETER(position) rw_word argument_##position
#define RW_ARGUMENT(position) argument_##position
#define RW_WORD(position) rw_word

#define RW_CALL_CASE(type, function, count, each) \
    case count:                                   \
        return ((type(*)(RW_LIST(count, RW_WORD)))(function))(RW_LIST(count, each));

/* Returns the result of a call with `arity` arguments. */
/* clang-format off */
#define RW_RETURN_CALL(type, function, arity, each) \
    switch (arity) { \
    case 0: \
    RW_CALL_CASE(type, function, 1, each) RW_CALL_CASE(type, function, 2, each) \
    RW_CALL_CASE(type, function, 3, each) RW_CALL_CASE(type, function, 4, each) \
    RW_CALL_CASE(type, function, 5, each) RW_CALL_CASE(type, function, 6, each) \
    RW_CALL_CASE(type, function, 7, each) RW_CALL_CASE(type, function, 8, each) \
    RW_CALL_CASE(type, function, 9, each) RW_CALL_CASE(type, function, 10, each) \
    RW_CALL_CASE(type, function, 11, each) RW_CALL_CASE(type, function, 12, each) \
    RW_CALL_CASE(type, function, 13, each) \
    default: \
        __builtin_unreachable(); \
    }
/* clang-format on */

#define RW_MAX_ARITY 13

#endif
