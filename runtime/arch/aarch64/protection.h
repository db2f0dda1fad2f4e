/* Branch protection for the assembly files.  These are hints, which older processors skip.  */
/* clang-format off */

#define BTI_C hint #34
#define XPACLRI hint #7
#define PACIASP hint #25; .cfi_negate_ra_state
#define AUTIASP hint #29; .cfi_negate_ra_state

/* One object without this note would turn BTI and the guarded control stack (GCS) off for the
   whole program.  GCS requires that each ret goes to the address that its call left.  */
    .pushsection .note.gnu.property, "a"
    .p2align 3
    .long 4, 16, 5              /* NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4, 7, 0   /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI, PAC and GCS */
    .popsection
