/* Splits an x86 instruction into its parts, without knowing what it does.  */
#ifndef GMONFMT_SYMBOLS_X86_FORM_H
#define GMONFMT_SYMBOLS_X86_FORM_H

#include "gmonfmt/symbols/machine.h"

enum {
    X86_ESCAPED = 0x100, /* added to an opcode that follows 0x0f */
    X86_OTHER = 0x200    /* stands for the longer opcodes, and those of AVX */
};

struct x86_form {
    size_t size;
    unsigned opcode;
    uint8_t rex, modrm, sib; /* 0 where absent */
    bool notrack;
};

struct x86_form x86_form_at(const struct machine_code *code, size_t offset);

#endif
