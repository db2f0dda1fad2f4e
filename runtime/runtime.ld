/* For the partial link that makes the runtime one object: all of its code goes between two symbols,
   so that it, GNU gprof's input and mtgprof can tell its time from the program's.  */

/* The final link would discard a group that the program has too, such as i386's pc thunks, though
   by then our names for it are local.  */
FORCE_GROUP_ALLOCATION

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
    }
}
