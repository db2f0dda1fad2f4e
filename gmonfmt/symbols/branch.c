#include "gmonfmt/symbols/branch.h"

#include "gmonfmt/symbols/elf_machines.h"
#include "gmonfmt/symbols/machine_fields.h"
#include "gmonfmt/symbols/x86_form.h"

/* Each decoder below reads the instruction at the scan's offset, which is at BRANCH's address.  It
   fills in BRANCH if that is one, and returns its size.

   A switch statement jumps to the sum of a base and an entry of its table, whereas a pointer to a
   function is loaded or passed in.  That tells the two kinds of jump through a register apart.  */

enum {
    ARM_LINK = 14,
    ARM_PC = 15,
    RISCV_LINK = 1,
    RISCV_OTHER_LINK = 5 /* for the routines of -msave-restore */
};

static void set(struct branch *branch, enum branch_kind kind, enum branch_way way, uint64_t target)
{
    branch->kind = kind;
    branch->way = way;
    branch->target = target;
}

static void set_relative(struct branch *branch, enum branch_kind kind, uint64_t distance)
{
    set(branch, kind, BRANCH_DIRECT, branch->address + distance);
}

static void set_by_register(const struct branch_scan *scan, struct branch *branch,
                            enum branch_kind kind, unsigned number)
{
    bool by_sum = kind == BRANCH_JUMP && (scan->sums >> number & 1);
    set(branch, kind, by_sum ? BRANCH_BY_SUM : BRANCH_BY_REGISTER, 0);
}

static void note_write(struct branch_scan *scan, unsigned number, bool is_sum)
{
    scan->sums = (scan->sums & ~(UINT32_C(1) << number)) | (uint32_t)is_sum << number;
}

static bool holds(const struct machine_code *code, uint64_t address)
{
    return address - code->address < code->size;
}

/* A call or jump through memory.  LAST_WORD is the instruction's, and END its end.  */
static void x86_by_memory(const struct machine_code *code, struct branch *branch,
                          struct x86_form form, uint32_t last_word, uint64_t end)
{
    bool wide = code->elf->machine == EM_X86_64;
    enum branch_kind kind = form.modrm & 0x20 ? BRANCH_JUMP : BRANCH_CALL;
    unsigned operand = form.modrm & 0xc7;
    if (operand == 0x04 && (form.sib & 7) == 5) { /* *table(,%index,size) */
        const uint8_t *table = elf_bytes_at(code->elf, last_word, code->elf->pointer_size);
        struct cursor entries = elf_cursor(code->elf, table, code->elf->pointer_size);
        uint64_t first = cursor_addr(&entries);
        if (kind == BRANCH_JUMP && first != code->address && holds(code, first))
            return;
    }
    if (operand == 0x05) /* *slot(%rip), *slot */
        set(branch, kind, BRANCH_BY_SLOT, (wide ? end : 0) + extend_sign(last_word, 32));
    else if (!wide && operand >> 6 == 2 && operand != 0x84 && last_word >> 31)
        /* *slot@GOT(%reg).  A positive offset is more likely that of a structure's member.  */
        set(branch, kind, BRANCH_BY_SLOT, code->got + last_word);
    else
        set(branch, kind, BRANCH_BY_MEMORY, 0);
}

static size_t x86_decode(struct branch_scan *scan, struct branch *branch)
{
    const struct machine_code *code = &scan->code;
    struct x86_form form = x86_form_at(code, scan->offset);
    size_t end = scan->offset + form.size;
    unsigned opcode = form.opcode, operation = bit_field(form.modrm, 3, 3);
    unsigned reg = operation | (form.rex & 4U) << 1, rm = (form.modrm & 7U) | (form.rex & 1U) << 3;
    bool registers = form.modrm >= 0xc0;
    if (opcode == 0xe8 || opcode == 0xe9 || opcode >> 4 == (X86_ESCAPED + 0x80) >> 4) {
        set_relative(branch, opcode == 0xe8 ? BRANCH_CALL : BRANCH_JUMP,
                     form.size + extend_sign(word_at(code, end - 4), 32));
    } else if (opcode == 0xeb || opcode >> 4 == 7) {
        set_relative(branch, BRANCH_JUMP,
                     form.size + extend_sign((uint8_t)word_at(code, end - 1), 8));
    } else if (opcode == 0xc2 || opcode == 0xc3) {
        branch->kind = BRANCH_RETURN;
    } else if (opcode == 0xff && (operation == 2 || (operation == 4 && !form.notrack))) {
        if (registers)
            set_by_register(scan, branch, operation == 2 ? BRANCH_CALL : BRANCH_JUMP, rm);
        else
            x86_by_memory(code, branch, form, word_at(code, end - 4), code->address + end);
    } else if (opcode == 0x03 || opcode == 0x8b || opcode == 0x8d) { /* add, mov, lea */
        note_write(scan, reg, opcode == 0x03);
    } else if ((opcode == 0x01 || opcode == 0x89) && registers) { /* add, mov */
        note_write(scan, rm, opcode == 0x01);
    }
    return form.size;
}

static size_t aarch64_decode(struct branch_scan *scan, struct branch *branch)
{
    uint32_t word = word_at(&scan->code, scan->offset);
    if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        set_relative(branch, word >> 31 ? BRANCH_CALL : BRANCH_JUMP,
                     4 * extend_sign(bit_field(word, 0, 26), 26));
    } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
        set_relative(branch, BRANCH_JUMP, 4 * extend_sign(bit_field(word, 5, 19), 19)); /* cbz */
    } else if ((word & 0xfe9f0000) == 0xd61f0000) { /* br, blr, ret, and their signed forms */
        unsigned operation = bit_field(word, 21, 2);
        set_by_register(scan, branch,
                        operation == 0   ? BRANCH_JUMP
                        : operation == 1 ? BRANCH_CALL
                                         : BRANCH_RETURN,
                        bit_field(word, 5, 5));
    } else {
        note_write(scan, bit_field(word, 0, 5), word >> 24 == 0x8b); /* add */
    }
    return 4;
}

static uint8_t *literal_byte(struct branch_scan *scan, uint64_t address, uint8_t *bit)
{
    uint64_t word = address % BRANCH_LITERAL_REACH / 4;
    *bit = (uint8_t)(1U << word % 8);
    return &scan->literals[word / 8];
}

/* ARM keeps constants among its instructions, after the code that loads them.  */
static void note_literal(struct branch_scan *scan, uint64_t address, bool is_double)
{
    uint8_t bit;
    for (unsigned i = 0; i <= is_double; i++) {
        uint8_t *byte = literal_byte(scan, address + 4 * i, &bit);
        *byte |= bit;
    }
}

static bool take_literal(struct branch_scan *scan, uint64_t address)
{
    uint8_t bit;
    uint8_t *byte = literal_byte(scan, address, &bit);
    bool found = *byte & bit;
    *byte &= (uint8_t)~bit;
    return found;
}

static void arm_exchange(const struct branch_scan *scan, struct branch *branch, bool links,
                         unsigned number)
{
    set_by_register(scan, branch,
                    links                ? BRANCH_CALL
                    : number == ARM_LINK ? BRANCH_RETURN
                                         : BRANCH_JUMP,
                    number);
}

static size_t arm_decode(struct branch_scan *scan, struct branch *branch)
{
    uint32_t word = word_at(&scan->code, scan->offset);
    uint64_t pc = branch->address + 8;
    bool to_thumb = word >> 28 == 15;
    if ((word & 0x0e000000) == 0x0a000000) { /* b, bl, blx */
        bool bit = bit_field(word, 24, 1);
        set_relative(branch, bit || to_thumb ? BRANCH_CALL : BRANCH_JUMP,
                     8 + 4 * extend_sign(bit_field(word, 0, 24), 24) + (bit && to_thumb ? 2 : 0));
    } else if ((word & 0x0fffffd0) == 0x012fff10) { /* bx, blx */
        arm_exchange(scan, branch, word & 0x20, bit_field(word, 0, 4));
    } else if ((word & 0x0e108000) == 0x08108000 || (word & 0x0e1ff000) == 0x041df000 ||
               (word & 0x0fffffff) == 0x01a0f00e) { /* ldm or ldr to pc; mov pc, lr */
        branch->kind = BRANCH_RETURN;
    } else if ((word & 0x0fff0000) == 0x059f0000) { /* ldr rd, [pc, #n] */
        note_literal(scan, pc + bit_field(word, 0, 12), false);
    } else if ((word & 0x0fbf0e00) == 0x0d9f0a00) { /* vldr */
        note_literal(scan, pc + 4 * bit_field(word, 0, 8), word & 0x100);
    }
    return 4;
}

/* How far Thumb's b.w, bl or blx goes.  WORD has the first halfword in its low half.  */
static uint64_t thumb_distance(uint32_t word)
{
    uint32_t sign = bit_field(word, 10, 1);
    uint32_t top = sign << 2 | (bit_field(word, 29, 1) == sign ? 2U : 0) |
                   (bit_field(word, 27, 1) == sign ? 1U : 0);
    return extend_sign(top << 22 | bit_field(word, 0, 10) << 12 | bit_field(word, 16, 11) << 1, 25);
}

static void thumb_decode_wide(struct branch_scan *scan, struct branch *branch, uint32_t word)
{
    uint64_t pool = (branch->address + 4) & ~UINT64_C(3);
    uint32_t form = word & 0xd000f800;
    if (form == 0x9000f000 || form == 0xd000f000) { /* b.w, bl */
        set_relative(branch, word & 0x40000000 ? BRANCH_CALL : BRANCH_JUMP,
                     4 + thumb_distance(word));
    } else if (form == 0xc000f000) { /* blx */
        set(branch, BRANCH_CALL, BRANCH_DIRECT, pool + thumb_distance(word));
    } else if (form == 0x8000f000 && bit_field(word, 7, 3) != 7) { /* b<condition>.w */
        uint32_t top =
            bit_field(word, 10, 1) << 2 | bit_field(word, 27, 1) << 1 | bit_field(word, 29, 1);
        set_relative(
            branch, BRANCH_JUMP,
            4 + extend_sign(top << 18 | bit_field(word, 0, 6) << 12 | bit_field(word, 16, 11) << 1,
                            21));
    } else if ((word & 0x8000ffd0) == 0x8000e890 || (word & 0xf000ffff) == 0xf000f85d) {
        branch->kind = BRANCH_RETURN;       /* ldm or ldr to pc */
    } else if ((word & 0xffff) == 0xf8df) { /* ldr.w rd, [pc, #n] */
        note_literal(scan, pool + bit_field(word, 16, 12), false);
    } else if ((word & 0x0e00ffbf) == 0x0a00ed9f) { /* vldr */
        note_literal(scan, pool + 4 * bit_field(word, 16, 8), word & 0x01000000);
    }
}

static size_t thumb_decode(struct branch_scan *scan, struct branch *branch)
{
    uint32_t word = word_at(&scan->code, scan->offset), half = word & 0xffff;
    if (half >= 0xe800) {
        thumb_decode_wide(scan, branch, word);
        scan->sums = 0;
        return 4;
    }
    if (half >> 11 == 0x1c) /* b */
        set_relative(branch, BRANCH_JUMP, 4 + 2 * extend_sign(bit_field(half, 0, 11), 11));
    else if ((half & 0xff07) == 0x4700) /* bx, blx */
        arm_exchange(scan, branch, half & 0x80, bit_field(half, 3, 4));
    else if (half >> 8 == 0xbd) /* pop {..., pc} */
        branch->kind = BRANCH_RETURN;
    else if (half >> 11 == 0x09) /* ldr rd, [pc, #n] */
        note_literal(scan, ((branch->address + 4) & ~UINT64_C(3)) + 4 * bit_field(half, 0, 8),
                     false);
    scan->sums = 0;
    if (half >> 8 == 0x44 && bit_field(half, 3, 4) != ARM_PC) /* add rd, rm */
        note_write(scan, bit_field(half, 7, 1) << 3 | bit_field(half, 0, 3), true);
    return 2;
}

static enum branch_kind riscv_kind(unsigned link, unsigned base)
{
    if (link)
        return link == RISCV_LINK ? BRANCH_CALL : BRANCH_NONE;
    return base == RISCV_LINK || base == RISCV_OTHER_LINK ? BRANCH_RETURN : BRANCH_JUMP;
}

static void riscv_decode_short(struct branch_scan *scan, struct branch *branch, uint32_t half)
{
    unsigned first = bit_field(half, 7, 5), second = bit_field(half, 2, 5);
    if ((half & 0xe003) == 0xa001) { /* c.j */
        uint32_t distance = bit_field(half, 12, 1) << 11 | bit_field(half, 8, 1) << 10 |
                            bit_field(half, 9, 2) << 8 | bit_field(half, 6, 1) << 7 |
                            bit_field(half, 7, 1) << 6 | bit_field(half, 2, 1) << 5 |
                            bit_field(half, 11, 1) << 4 | bit_field(half, 3, 3) << 1;
        set_relative(branch, BRANCH_JUMP, extend_sign(distance, 12));
    } else if ((half & 0xe003) == 0x8002 && first && !second) { /* c.jr, c.jalr */
        set_by_register(scan, branch, riscv_kind(bit_field(half, 12, 1), first), first);
    } else if ((half & 0xe003) == 0x8002 || (half & 0xe003) == 0x6002) { /* c.add, c.mv, c.ldsp */
        note_write(scan, first, half >> 12 == 9);
    } else if ((half & 0xc003) == 0x4000) { /* c.lw, c.ld */
        note_write(scan, 8 + bit_field(half, 2, 3), !(half & 0x2000));
    }
}

/* Position-dependent code keeps whole addresses in a switch's table, as words of half a pointer's
   size, so lw counts as a sum.  */
static size_t riscv_decode(struct branch_scan *scan, struct branch *branch)
{
    uint32_t word = word_at(&scan->code, scan->offset);
    if ((word & 3) != 3) {
        riscv_decode_short(scan, branch, word & 0xffff);
        return 2;
    }
    uint32_t next = word_at(&scan->code, scan->offset + 4), opcode = word & 0x7f;
    unsigned written = bit_field(word, 7, 5), base = bit_field(word, 15, 5);
    if (opcode == 0x17 && (next & 0x707f) == 0x67 && bit_field(next, 15, 5) == written) {
        set_relative(branch, riscv_kind(bit_field(next, 7, 5), 0), /* auipc and jalr */
                     riscv_upper(word) + riscv_lower(next));
        return 8;
    }
    if (opcode == 0x6f) /* jal */
        set_relative(branch, riscv_kind(written, 0), riscv_distance(word));
    else if (opcode == 0x67) /* jalr */
        set_by_register(scan, branch, riscv_kind(written, base), base);
    else if (opcode == 0x03 || opcode == 0x13 || opcode == 0x33) /* loads, arithmetic */
        note_write(scan, written, (word & 0xfe00707f) == 0x33 || (word & 0x707f) == 0x2003);
    return 4;
}

static struct branch decode(struct branch_scan *scan)
{
    struct branch branch = {.address = scan->code.address + scan->offset};
    size_t size = scan->code.size - scan->offset;
    switch (scan->code.elf->machine) {
    case EM_X86_64:
    case EM_386:
        size = x86_decode(scan, &branch);
        break;
    case EM_AARCH64:
        size = aarch64_decode(scan, &branch);
        break;
    case EM_ARM:
        if (take_literal(scan, branch.address))
            size = 4 - branch.address % 4;
        else
            size = scan->thumb ? thumb_decode(scan, &branch) : arm_decode(scan, &branch);
        break;
    case EM_RISCV:
        size = riscv_decode(scan, &branch);
        break;
    }
    scan->offset += size;
    branch.end = branch.address + size;
    branch.target = wrap(&scan->code, branch.target);
    return branch;
}

bool branch_next(struct branch_scan *scan, struct branch *branch)
{
    while (scan->offset < scan->code.size) {
        *branch = decode(scan);
        if (branch->kind == BRANCH_NONE)
            continue;
        scan->sums = 0;
        /* A jump to the first instruction enters the function anew.  */
        if (branch->way != BRANCH_DIRECT || branch->target == scan->code.address ||
            !holds(&scan->code, branch->target))
            return true;
    }
    return false;
}

struct branch branch_before(const struct machine_code *code, bool thumb, uint64_t address)
{
    uint16_t machine = code->elf->machine;
    bool x86 = machine == EM_X86_64 || machine == EM_386;
    size_t sizes[] = {x86 ? 5 : 4, x86 ? 6 : machine == EM_RISCV ? 8 : 0};
    uint64_t end = address - code->address;
    for (size_t i = 0; i < 2 && sizes[i] && sizes[i] <= end && end <= code->size; i++) {
        struct branch_scan scan = {.code = *code, .thumb = thumb, .offset = (size_t)end - sizes[i]};
        struct branch branch = decode(&scan);
        if (branch.kind == BRANCH_CALL && branch.end == address && branch.way >= BRANCH_BY_SLOT &&
            (x86 || address % 2 == 0))
            return branch;
    }
    return (struct branch){.end = address};
}
