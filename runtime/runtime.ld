/* A linker script, for the partial link that makes the runtime one object.  It puts all the code
   between two symbols, by which the runtime and mtgprof tell its time from the program's.  */

SECTIONS
{
    .text 0 : {
        __mcountmt_text_start = .;
        runtime_text_start = .;
        *(.text .text.*)
        . = ALIGN(16);
        __mcountmt_text_end = .;
        runtime_text_end = .;
        . += 16;
        /* Where the runtime makes a system call in the program's stead.  */
        *(.program_text)
    }
    /* For the wrapper of mlockall.  */
    .bss 0 : ALIGN(64) {
        HIDDEN(runtime_bss_start = .);
        /* These have a page to themselves, whatever its size; see count/counter.c.  */
        . += MIN(CONSTANT(MAXPAGESIZE), 64K);
        *(.bss.wiped)
        . += MIN(CONSTANT(MAXPAGESIZE), 64K);
        *(.bss .bss.*)
        HIDDEN(runtime_bss_end = .);
    }
}
