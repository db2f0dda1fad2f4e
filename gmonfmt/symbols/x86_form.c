#include "gmonfmt/symbols/x86_form.h"

#include <elf.h>

enum {
    LONGEST_INSTRUCTION = 15
};

/* What follows each opcode, sixteen to a row:
     .  nothing          m  a ModRM byte       t  ModRM, and an immediate if it is "test"
     b  one byte         B  ModRM and b        v  an immediate of the operand's full size
     w  two bytes        Z  ModRM and z        o  an address
     r  four bytes       e  three bytes        f  a far pointer
     z  four bytes, or two after 0x66          p  another opcode: this is a prefix  */
static const char plain[][17] = {
    "mmmmbz..mmmmbz..", "mmmmbz..mmmmbz..", "mmmmbzp.mmmmbzp.", "mmmmbzp.mmmmbzp.",
    "................", "................", "..mmppppzZbB....", "bbbbbbbbbbbbbbbb",
    "BZBBmmmmmmmmmmmm", "..........f.....", "oooo....bz......", "bbbbbbbbvvvvvvvv",
    "BBw.mmBZe.w..b..", "mmmmbb..mmmmmmmm", "bbbbbbbbrrfb....", "p.pp..tt......mm"};
static const char escaped[][17] = {
    "mmmm.........m.B", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "................",
    "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmmmmmmm",
    "rrrrrrrrrrrrrrrr", "mmmmmmmmmmmmmmmm", "...mBmmm...mBmmm", "mmmmmmmmmmBmmmmm",
    "mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm"};

struct reader {
    const struct machine_code *code;
    size_t at;
    bool wide, short_operand, short_address;
    struct x86_form form;
};

static uint8_t peek(const struct reader *reader)
{
    return reader->at < reader->code->size ? reader->code->bytes[reader->at] : 0;
}

static uint8_t take(struct reader *reader)
{
    uint8_t byte = peek(reader);
    reader->at++;
    return byte;
}

static void read_prefixes(struct reader *reader)
{
    for (int i = 0; i < LONGEST_INSTRUCTION; i++, reader->at++) {
        uint8_t byte = peek(reader);
        bool rex = reader->wide && byte >> 4 == 4;
        if (!rex && plain[byte >> 4][byte & 15] != 'p')
            return;
        reader->form.rex = rex ? byte : 0;
        reader->form.notrack |= byte == 0x3e;
        reader->short_operand |= byte == 0x66;
        reader->short_address |= byte == 0x67;
    }
}

/* Returns the letter for what follows.  */
static char read_opcode(struct reader *reader)
{
    uint8_t byte = take(reader);
    unsigned map; /* 1 for 0x0f, 2 for 0x0f 0x38, 3 for 0x0f 0x3a */
    reader->form.opcode = X86_OTHER;
    if (byte == 0x0f) {
        map = peek(reader) == 0x38 ? 2 : peek(reader) == 0x3a ? 3 : 1;
        if (map == 1)
            reader->form.opcode = X86_ESCAPED + peek(reader);
        else
            reader->at++;
    } else if ((byte == 0xc5 || byte == 0xc4 || byte == 0x62) &&
               (reader->wide || peek(reader) >= 0xc0)) { /* VEX and EVEX */
        map = byte == 0xc5 ? 1 : peek(reader) & 7;
        reader->at += byte == 0xc5 ? 1 : byte == 0xc4 ? 2 : 3;
    } else {
        reader->form.opcode = byte;
        return plain[byte >> 4][byte & 15];
    }
    byte = take(reader);
    if (map == 1)
        return escaped[byte >> 4][byte & 15];
    return map == 3 ? 'B' : 'm';
}

static void read_modrm(struct reader *reader)
{
    uint8_t modrm = reader->form.modrm = take(reader);
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode == 3)
        return;
    if (!reader->wide && reader->short_address) {
        reader->at += mode ? mode : base == 6 ? 2 : 0;
        return;
    }
    if (base == 4) {
        reader->form.sib = take(reader);
        base = reader->form.sib & 7;
    }
    reader->at += mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
}

static size_t immediate_size(const struct reader *reader, char letter)
{
    bool long_operand = reader->form.rex & 8;
    size_t usual = reader->short_operand && !long_operand ? 2 : 4;
    switch (letter) {
    case 'b':
    case 'B':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'r':
        return 4;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return long_operand ? 8 : usual;
    case 'f':
        return usual + 2;
    case 'o':
        return reader->code->elf->pointer_size >> reader->short_address;
    case 't':
        return reader->form.modrm & 0x30 ? 0 : reader->form.opcode & 1 ? usual : 1;
    default:
        return 0;
    }
}

struct x86_form x86_form_at(const struct machine_code *code, size_t offset)
{
    struct reader reader = {.code = code, .at = offset, .wide = code->elf->machine == EM_X86_64};
    read_prefixes(&reader);
    char letter = read_opcode(&reader);
    if (letter == 'm' || letter == 'B' || letter == 'Z' || letter == 't')
        read_modrm(&reader);
    reader.form.size = reader.at + immediate_size(&reader, letter) - offset;
    return reader.form;
}
