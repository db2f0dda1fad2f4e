/* Branch protection for the assembly files.  These are hints, which older processors skip.  */
/* clang-format off */

#define BTI_C hint #34
#define XPACLRI hint #7
#define PACIASP hint #25; .cfi_negate_ra_state
#define AUTIASP hint #29; .cfi_negate_ra_state

/* One object without this note would turn BTI off for the whole program.  */
    .pushsection .note.gnu.property, "a"
    .p2align 3
    .long 4, 16, 5              /* NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0   /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and PAC */
    .popsection
