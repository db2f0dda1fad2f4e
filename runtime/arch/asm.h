/* Assembler macros that every port uses.  */
/* clang-format off */

/* A function that only the runtime calls.  */
.macro private name
    .p2align 4
    .globl \name
    .hidden \name
    .type \name, %function
\name:
.endm

/* A name that programs call.  Weak, so that the runtime may be named twice on a link line.
   Protected, so that a plugin calls its own copy and not libc's.  */
.macro public name
    .weak \name
    .protected \name
    .type \name, %function
\name:
.endm

.macro end names:vararg
    .irp name, \names
    .size \name, . - \name
    .endr
.endm

/* Placeholder functions, never run.  In gmon.out they take what belongs to no function of the
   executable.  */
.macro buckets
    .irp name, __mcountmt_outside, __mcountmt_unnamed, __mcountmt_overhead
    .p2align 4
    .weak \name
    .type \name, %function
\name:
    .skip 64
    end \name
    .endr
.endm

/* Define hook_entries.  LABELS must be local, so that no other object can interpose them.  */
.macro entries labels:vararg
    .section .data.rel.ro, "aw"
    .balign __SIZEOF_POINTER__
    .globl hook_entries
    .hidden hook_entries
hook_entries:
    .dc.a \labels
.endm

/* No file needs an executable stack.  */
    .pushsection .note.GNU-stack, "", %progbits
    .popsection
