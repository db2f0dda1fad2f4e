# What the runtime links as well: no malloc, no stdio.
gmonfmt_freestanding = gmonfmt/buffer.c gmonfmt/cursor.c \
	gmonfmt/elf_file.c gmonfmt/fragment.c gmonfmt/fragment_name.c gmonfmt/gmon_write.c \
	gmonfmt/machine.c gmonfmt/plt.c gmonfmt/symtab.c gmonfmt/symtab_gnu.c gmonfmt/symtab_true.c \
	gmonfmt/calls.c gmonfmt/companion_read.c gmonfmt/companion_wire.c \
	gmonfmt/companion_write.c gmonfmt/gnu_map.c gmonfmt/project.c gmonfmt/shortlist.c \
	gmonfmt/sort.c gmonfmt/weigh.c

noinst_LIBRARIES += gmonfmt/libgmonfmt.a
gmonfmt_libgmonfmt_a_SOURCES = $(gmonfmt_freestanding) gmonfmt/gmon_read.c gmonfmt/pages.c \
	gmonfmt/fragment_name.h gmonfmt/gmon_wire.h gmonfmt/machine.h gmonfmt/plt.h \
	gmonfmt/number.h gmonfmt/symtab_build.h \
	gmonfmt/buffer.h gmonfmt/calls.h gmonfmt/companion.h gmonfmt/companion_read.h \
	gmonfmt/companion_wire.h gmonfmt/cursor.h gmonfmt/elf_file.h gmonfmt/fragment.h gmonfmt/gmon.h \
	gmonfmt/gnu_map.h gmonfmt/pages.h gmonfmt/project.h gmonfmt/sort.h gmonfmt/symtab.h \
	gmonfmt/shortlist.h gmonfmt/weigh.h

EXTRA_DIST += gmonfmt/README
dist_man_MANS += gmonfmt/mtgmon.out.5
