gmonfmt_freestanding += \
	gmonfmt/symbols/branch.c gmonfmt/symbols/branch.h \
	gmonfmt/symbols/elf_file.c gmonfmt/symbols/elf_file.h \
	gmonfmt/symbols/elf_machines.h \
	gmonfmt/symbols/fragment.c gmonfmt/symbols/fragment.h \
	gmonfmt/symbols/fragment_name.c gmonfmt/symbols/fragment_name.h \
	gmonfmt/symbols/machine.c gmonfmt/symbols/machine.h \
	gmonfmt/symbols/machine_fields.h \
	gmonfmt/symbols/plt.c gmonfmt/symbols/plt.h \
	gmonfmt/symbols/symtab.c gmonfmt/symbols/symtab.h \
	gmonfmt/symbols/symtab_build.h \
	gmonfmt/symbols/symtab_gnu.c \
	gmonfmt/symbols/symtab_subset.c gmonfmt/symbols/symtab_subset.h \
	gmonfmt/symbols/symtab_true.c \
	gmonfmt/symbols/x86_form.c gmonfmt/symbols/x86_form.h

gmonfmt_hosted += gmonfmt/symbols/symtab_unwind.c gmonfmt/symbols/symtab_unwind.h

EXTRA_DIST += gmonfmt/symbols/README
