#include "gmonfmt/symbols/machine.h"

#include "gmonfmt/symbols/elf_machines.h"
#include "gmonfmt/symbols/machine_fields.h"

enum {
    REGISTERS = 32
};

static void report(const struct machine_code *code, const struct machine_search *search,
                   uint64_t address)
{
    address = wrap(code, address);
    if (address >= search->low && address <= search->high)
        search->found(search->context, address);
}

static size_t x86_stub(const struct machine_code *code, size_t offset, uint64_t *slot)
{
    bool wide = code->elf->machine == EM_X86_64;
    size_t at = offset;
    if ((word_at(code, at) & 0xfeffffff) == 0xfa1e0ff3) /* endbr64, endbr32 */
        at += 4;
    if (wide && (uint16_t)word_at(code, at) == 0xbb41) /* mov $index, %r11d */
        at += 6;
    if (!wide && (uint8_t)word_at(code, at) == 0xb9) /* mov $index, %ecx */
        at += 5;
    if ((uint8_t)word_at(code, at) == 0xf2) /* bnd */
        at += 1;
    uint16_t jump = (uint16_t)word_at(code, at);
    *slot = extend_sign(word_at(code, at + 2), 32);
    at += 6;
    if (wide && jump == 0x25ff) /* jmp *slot(%rip) */
        *slot += code->address + at;
    else if (!wide && jump == 0xa3ff) /* jmp *slot(%ebx) */
        *slot += code->got;
    else if (jump != 0x25ff) /* jmp *slot */
        return 0;
    return at - offset;
}

static void x86_references(const struct machine_code *code, const struct machine_search *search,
                           bool branches)
{
    bool wide = code->elf->machine == EM_X86_64;
    bool absolute = code->elf->type == ET_EXEC;
    for (size_t at = 0; at + 5 <= code->size; at++) {
        uint8_t opcode = code->bytes[at];
        if (branches && (opcode == 0xe8 || opcode == 0xe9)) /* call, jmp */
            report(code, search, code->address + at + 5 + extend_sign(word_at(code, at + 1), 32));
        else if (opcode == 0x8d && wide && (code->bytes[at + 1] & 0xc7) == 0x05) /* lea x(%rip) */
            report(code, search, code->address + at + 6 + extend_sign(word_at(code, at + 2), 32));
        else if (opcode == 0x8d && !wide) /* lea x@GOTOFF(%reg) */
            report(code, search, code->got + word_at(code, at + 2));
        else if (absolute && (opcode == 0x68 || (opcode & 0xf8) == 0xb8)) /* push $x, mov $x */
            report(code, search, word_at(code, at + 1));
    }
}

/* The result of adr or adrp.  */
static uint64_t aarch64_relative(uint32_t word, uint64_t pc)
{
    uint64_t distance = extend_sign(bit_field(word, 5, 19) << 2 | bit_field(word, 29, 2), 21);
    return word >> 31 ? (pc & ~UINT64_C(0xfff)) + (distance << 12) : pc + distance;
}

static size_t aarch64_stub(const struct machine_code *code, size_t offset, uint64_t *slot)
{
    size_t at = offset + (word_at(code, offset) == 0xd503245f ? 4 : 0); /* bti c */
    uint32_t page = word_at(code, at);
    uint32_t load = word_at(code, at + 4);
    if ((page & 0x9f00001f) != 0x90000010 || /* adrp x16 */
        (load & 0xffc003ff) != 0xf9400211)   /* ldr x17, [x16, #offset] */
        return 0;
    *slot = aarch64_relative(page, code->address + at) + 8 * bit_field(load, 10, 12);
    return at + 8 - offset;
}

static void aarch64_references(const struct machine_code *code, const struct machine_search *search,
                               bool branches)
{
    /* The page that adrp last put in each register, plus one: zero means none, and a
       position-independent program has code in page 0.  */
    uint64_t pages[REGISTERS] = {0};
    for (size_t at = 0; at < code->size; at += 4) {
        uint32_t word = word_at(code, at);
        uint64_t pc = code->address + at;
        if ((word & 0x9f000000) == 0x90000000) /* adrp */
            pages[bit_field(word, 0, 5)] = aarch64_relative(word, pc) + 1;
        else if ((word & 0x9f000000) == 0x10000000) /* adr */
            report(code, search, aarch64_relative(word, pc));
        else if ((word & 0xffc00000) == 0x91000000 && pages[bit_field(word, 5, 5)]) /* add */
            report(code, search, pages[bit_field(word, 5, 5)] - 1 + bit_field(word, 10, 12));
        else if (branches && (word & 0x7c000000) == 0x14000000) /* b, bl */
            report(code, search, pc + 4 * extend_sign(bit_field(word, 0, 26), 26));
    }
}

static uint32_t arm_immediate(uint32_t word)
{
    uint32_t value = bit_field(word, 0, 8);
    unsigned rotation = 2 * bit_field(word, 8, 4);
    return value >> rotation | value << (-rotation & 31);
}

static size_t arm_stub(const struct machine_code *code, size_t offset, uint64_t *slot)
{
    size_t at = offset + ((uint16_t)word_at(code, offset) == 0x4778 ? 4 : 0); /* Thumb's bx pc */
    /* ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]; and the distance.  */
    if (word_at(code, at) == 0xe59fc004 && word_at(code, at + 4) == 0xe08cc00f) {
        *slot = code->address + at + 12 + word_at(code, at + 12);
        return at + 16 - offset;
    }
    if (word_at(code, at) >> 12 != 0xe28fc) /* add ip, pc, #n */
        return 0;
    *slot = code->address + at + 8;
    do {
        *slot += arm_immediate(word_at(code, at));
        at += 4;
    } while (word_at(code, at) >> 12 == 0xe28cc); /* add ip, ip, #n */
    if (word_at(code, at) >> 12 != 0xe5bcf)       /* ldr pc, [ip, #n]! */
        return 0;
    *slot += bit_field(word_at(code, at), 0, 12);
    return at + 4 - offset;
}

/* Position-independent code loads a distance from a literal pool and then adds the pc.  */
static void arm_references(const struct machine_code *code, const struct machine_search *search,
                           bool branches)
{
    uint32_t literals[REGISTERS] = {0};
    for (size_t at = 0; at < code->size; at += 4) {
        uint32_t word = word_at(code, at);
        uint64_t pc = code->address + at + 8;
        if ((word & 0x0fff0000) == 0x059f0000) /* ldr rd, [pc, #n] */
            literals[bit_field(word, 12, 4)] = word_at(code, at + 8 + bit_field(word, 0, 12));
        else if ((word & 0x0fff0ff0) == 0x008f0000) /* add rd, pc, rm */
            report(code, search, (pc + literals[bit_field(word, 0, 4)]) & ~UINT64_C(1));
        else if (branches && (word & 0xfe000000) == 0xea000000) /* b, bl */
            report(code, search, pc + 4 * extend_sign(bit_field(word, 0, 24), 24));
    }
}

static void thumb_references(const struct machine_code *code, const struct machine_search *search)
{
    uint32_t literals[REGISTERS] = {0};
    for (size_t at = 0; at < code->size; at += 2) {
        uint32_t word = word_at(code, at);
        uint64_t pc = code->address + at + 4;
        uint64_t pool = (pc & ~UINT64_C(3)) - code->address;
        if ((word & 0xf800) == 0x4800) /* ldr rd, [pc, #n] */
            literals[bit_field(word, 8, 3)] = word_at(code, pool + 4 * bit_field(word, 0, 8));
        else if ((word & 0xffff) == 0xf8df) /* ldr.w rd, [pc, #n] */
            literals[bit_field(word, 28, 4)] = word_at(code, pool + bit_field(word, 16, 12));
        else if ((word & 0xff78) == 0x4478) /* add rd, pc */
            report(code, search,
                   (pc + literals[bit_field(word, 7, 1) << 3 | bit_field(word, 0, 3)]) &
                       ~UINT64_C(1));
    }
}

/* movw and movt load the two halves of an address.  ARM and Thumb each have a form of them.  */
static void arm_halves(const struct machine_code *code, const struct machine_search *search)
{
    uint32_t lows[2][REGISTERS] = {{0}};
    for (size_t at = 0; at < code->size; at += 2) {
        uint32_t word = word_at(code, at);
        bool thumb = (word & 0x8000fb70) == 0xf240;
        if (!thumb && (at % 4 || (word & 0x0fb00000) != 0x03000000))
            continue;
        uint32_t half = thumb ? bit_field(word, 0, 4) << 12 | bit_field(word, 10, 1) << 11 |
                                    bit_field(word, 28, 3) << 8 | bit_field(word, 16, 8)
                              : bit_field(word, 16, 4) << 12 | bit_field(word, 0, 12);
        uint32_t *low = &lows[thumb][bit_field(word, thumb ? 24 : 12, 4)];
        if (bit_field(word, thumb ? 7 : 22, 1))
            report(code, search, half << 16 | (*low & ~UINT32_C(1)));
        else
            *low = half;
    }
}

static size_t riscv_stub(const struct machine_code *code, size_t offset, uint64_t *slot)
{
    uint32_t upper = word_at(code, offset);
    uint32_t load = word_at(code, offset + 4);
    if ((upper & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03) /* auipc t3; ld or lw t3, n(t3) */
        return 0;
    *slot = code->address + offset + riscv_upper(upper) + riscv_lower(load);
    return 8;
}

static void riscv_references(const struct machine_code *code, const struct machine_search *search,
                             bool branches)
{
    uint64_t bases[REGISTERS] = {0};
    uint32_t word;
    for (size_t at = 0; at < code->size; at += (word & 3) == 3 ? 4 : 2) {
        word = word_at(code, at);
        uint64_t pc = code->address + at;
        uint32_t operation = word & 0x707f;
        if ((word & 0x5f) == 0x17) /* auipc, lui */
            bases[bit_field(word, 7, 5)] = (word & 0x20 ? 0 : pc) + riscv_upper(word);
        else if ((word & 0xe003) == 0x6001) /* c.lui */
            bases[bit_field(word, 7, 5)] =
                extend_sign(bit_field(word, 12, 1) << 17 | bit_field(word, 2, 5) << 12, 18);
        else if ((operation == 0x13 || (branches && operation == 0x67)) &&
                 bases[bit_field(word, 15, 5)])
            report(code, search,
                   bases[bit_field(word, 15, 5)] + riscv_lower(word)); /* addi, jalr */
        else if (branches && (word & 0x7f) == 0x6f)                    /* jal */
            report(code, search, pc + riscv_distance(word));
    }
}

uint64_t machine_got(const struct elf_file *elf)
{
    struct elf_section section;
    return elf->machine == EM_386 && (elf_section_named(elf, ".got.plt", &section) ||
                                      elf_section_named(elf, ".got", &section))
               ? section.address
               : 0;
}

bool machine_segment(struct machine_code *code, const struct elf_file *elf, uint64_t address)
{
    struct elf_segment segment;
    for (uint32_t i = 0; elf_segment(elf, i, &segment); i++) {
        if (segment.type == PT_LOAD && segment.data &&
            address - segment.address < segment.file_size) {
            *code = (struct machine_code){elf, machine_got(elf), segment.address, segment.data,
                                          (size_t)segment.file_size};
            return true;
        }
    }
    return false;
}

size_t machine_stub(const struct machine_code *code, size_t offset, uint64_t *slot)
{
    size_t size = 0;
    *slot = 0;
    switch (code->elf->machine) {
    case EM_X86_64:
    case EM_386:
        size = x86_stub(code, offset, slot);
        break;
    case EM_AARCH64:
        size = aarch64_stub(code, offset, slot);
        break;
    case EM_ARM:
        size = arm_stub(code, offset, slot);
        break;
    case EM_RISCV:
        size = riscv_stub(code, offset, slot);
        break;
    }
    *slot = wrap(code, *slot);
    return size;
}

static void references(const struct machine_code *code, const struct machine_search *search,
                       bool branches)
{
    switch (code->elf->machine) {
    case EM_X86_64:
    case EM_386:
        x86_references(code, search, branches);
        break;
    case EM_AARCH64:
        aarch64_references(code, search, branches);
        break;
    case EM_ARM:
        arm_references(code, search, branches);
        thumb_references(code, search);
        break;
    case EM_RISCV:
        riscv_references(code, search, branches);
        break;
    }
}

void machine_references(const struct machine_code *code, const struct machine_search *search)
{
    references(code, search, true);
}

void machine_pointers(const struct machine_code *code, const struct machine_search *search)
{
    references(code, search, false);
    if (code->elf->type != ET_EXEC)
        return;
    bool arm = code->elf->machine == EM_ARM;
    if (arm)
        arm_halves(code, search);
    /* x86 has them as operands, and the others in pools of constants.  */
    size_t step = code->elf->machine == EM_X86_64 || code->elf->machine == EM_386 ? 1 : 4;
    for (size_t at = (size_t)-code->address % step; at < code->size; at += step)
        report(code, search, word_at(code, at) & ~(uint32_t)arm);
}
