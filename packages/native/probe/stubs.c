#include "probe/stubs.h"

#include "probe/thread.h"
#include "telemetry/hash.h"

#include <pthread.h>

#define STUB_COUNT 4096
#define STUB_CODE_BYTES 16
#define TEXT(value) TEXT_EXPANDED(value)
#define TEXT_EXPANDED(value) #value

/* The assembly below knows these. */
_Static_assert(sizeof(struct rw_stub) == 32 && offsetof(struct rw_stub, function) == 8 &&
                   offsetof(struct rw_stub, handler) == 16 && offsetof(struct rw_stub, data) == 24 &&
                   offsetof(struct rw_this_thread, outer_site) == 0,
               "a stub finds its fields");

static uint32_t ignored_mark;
__attribute__((used)) uint32_t *rw_stub_mark_target = &ignored_mark;
__attribute__((used)) struct rw_stub rw_stubs[STUB_COUNT];

#define FUNCTION(name, code)                                                              \
    ".globl " #name "\n.hidden " #name "\n.type " #name ", %function\n.balign 16\n" #name \
    ":\n.cfi_startproc\n" code ".cfi_endproc\n.size " #name ", . - " #name "\n"

/* Stub n puts the address of rw_stubs[n] into a register that carries no argument, and jumps to its body. */
/* clang-format off */
#if defined(__x86_64__)
__asm__(".pushsection .text\n"
    FUNCTION(rw_stub_code,
        ".set offset, 0\n"
        ".rept " TEXT(STUB_COUNT) "\n"
        "   endbr64\n"
        "   lea rw_stubs+offset(%rip), %r11\n"
        "   jmp *(%r11)\n"
        "   .balign " TEXT(STUB_CODE_BYTES) "\n"
        "   .set offset, offset + 32\n"
        ".endr\n")
    FUNCTION(rw_stub_call_handler,
        "   endbr64\n"
        "   sub $56, %rsp\n"
        "   .cfi_adjust_cfa_offset 56\n"
        "   mov %rdi, 0(%rsp)\n"
        "   mov %rsi, 8(%rsp)\n"
        "   mov %rdx, 16(%rsp)\n"
        "   mov %rcx, 24(%rsp)\n"
        "   mov %r8, 32(%rsp)\n"
        "   mov %r9, 40(%rsp)\n"
        "   mov %r11, %rdi\n"
        "   mov %rsp, %rsi\n"
        "   call *16(%r11)\n"
        "   add $56, %rsp\n"
        "   .cfi_adjust_cfa_offset -56\n"
        "   ret\n")
    FUNCTION(rw_stub_note_site,
        "   endbr64\n"
        "   mov rw_this_thread@gottpoff(%rip), %r10\n"
        "   pushq (%rsp)\n"
        "   .cfi_adjust_cfa_offset 8\n"
        "   popq %fs:(%r10)\n"
        "   .cfi_adjust_cfa_offset -8\n"
        "   jmp *8(%r11)\n")
    FUNCTION(rw_stub_leave_mark,
        "   endbr64\n"
        "   mov rw_stub_mark_target(%rip), %r10\n"
        "   push %rax\n"
        "   .cfi_adjust_cfa_offset 8\n"
        "   mov 24(%r11), %eax\n"
        "   mov %eax, (%r10)\n"
        "   pop %rax\n"
        "   .cfi_adjust_cfa_offset -8\n"
        "   jmp *8(%r11)\n")
    ".popsection\n");
#elif defined(__aarch64__)
/* `hint 34` is the landing pad of branch target identification, which lets x16 and x17 jump to a function. */
__asm__(".pushsection .text\n"
    FUNCTION(rw_stub_code,
        ".set offset, 0\n"
        ".rept " TEXT(STUB_COUNT) "\n"
        "   hint 34\n"
        "   adrp x9, rw_stubs+offset\n"
        "   add x9, x9, :lo12:rw_stubs+offset\n"
        "   b 1f\n"
        "   .set offset, offset + 32\n"
        ".endr\n"
        "1: ldr x16, [x9]\n"
        "   br x16\n")
    FUNCTION(rw_stub_call_handler,
        "   hint 34\n"
        "   stp x0, x1, [sp, -80]!\n"
        "   .cfi_adjust_cfa_offset 80\n"
        "   stp x2, x3, [sp, 16]\n"
        "   stp x4, x5, [sp, 32]\n"
        "   stp x6, x7, [sp, 48]\n"
        "   stp x29, x30, [sp, 64]\n"
        "   .cfi_offset x29, -16\n"
        "   .cfi_offset x30, -8\n"
        "   add x29, sp, 64\n"
        "   mov x0, x9\n"
        "   mov x1, sp\n"
        "   ldr x16, [x9, 16]\n"
        "   blr x16\n"
        "   ldp x29, x30, [sp, 64]\n"
        "   add sp, sp, 80\n"
        "   .cfi_restore x29\n"
        "   .cfi_restore x30\n"
        "   .cfi_adjust_cfa_offset -80\n"
        "   ret\n")
    FUNCTION(rw_stub_note_site,
        "   hint 34\n"
        "   mrs x16, tpidr_el0\n"
        "   adrp x17, :gottprel:rw_this_thread\n"
        "   ldr x17, [x17, :gottprel_lo12:rw_this_thread]\n"
        "   str x30, [x16, x17]\n"
        "   ldr x16, [x9, 8]\n"
        "   br x16\n")
    FUNCTION(rw_stub_leave_mark,
        "   hint 34\n"
        "   adrp x16, rw_stub_mark_target\n"
        "   ldr x16, [x16, :lo12:rw_stub_mark_target]\n"
        "   ldr w17, [x9, 24]\n"
        "   str w17, [x16]\n"
        "   ldr x16, [x9, 8]\n"
        "   br x16\n")
    ".popsection\n");
#endif
/* clang-format on */

/* Weak, since other processors have none of them, and so get no stubs. */
#define IN_ASSEMBLY __attribute__((weak, visibility("hidden")))
IN_ASSEMBLY void rw_stub_code(void);
IN_ASSEMBLY void rw_stub_call_handler(void);
IN_ASSEMBLY void rw_stub_note_site(void);
IN_ASSEMBLY void rw_stub_leave_mark(void);

static bool is_same(const struct rw_stub *left, const struct rw_stub *right)
{
    return left->body == right->body && left->function == right->function &&
           left->handler == right->handler && left->data == right->data;
}

static void *take(struct rw_stub wanted)
{
    static pthread_mutex_t changes = PTHREAD_MUTEX_INITIALIZER;
    uint32_t home = rw_hash_index((uintptr_t)wanted.function, STUB_COUNT);
    void *code = NULL;
    pthread_mutex_lock(&changes);
    for (uint32_t step = 0; wanted.body && !code && step < STUB_COUNT; step++) {
        size_t index = (home + step) % STUB_COUNT;
        if (!rw_stubs[index].body)
            rw_stubs[index] = wanted;
        if (is_same(&rw_stubs[index], &wanted))
            code = (void *)((uintptr_t)rw_stub_code + index * STUB_CODE_BYTES);
    }
    pthread_mutex_unlock(&changes);
    return code;
}

void *rw_stub_to_handler(void *function, rw_stub_handler *handler, rw_word data)
{
    return take((struct rw_stub){rw_stub_call_handler, function, handler, data});
}

void *rw_stub_noting_site(void *function)
{
    return take((struct rw_stub){rw_stub_note_site, function, NULL, 0});
}

void *rw_stub_leaving_mark(void *function, uint32_t mark)
{
    return take((struct rw_stub){rw_stub_leave_mark, function, NULL, mark});
}

bool rw_is_stub(const void *function)
{
    return function &&
           (uintptr_t)function - (uintptr_t)rw_stub_code < (uintptr_t)STUB_COUNT * STUB_CODE_BYTES;
}

rw_word rw_frame_forward(const struct rw_frame *frame, void *function, size_t arity)
{
#define FROM_FRAME(position) rw_frame_argument(frame, position)
    RW_RETURN_CALL(rw_word, function, arity, FROM_FRAME);
}
