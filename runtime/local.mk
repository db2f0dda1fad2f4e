# Each folder uses only those before it.
runtime_files =
include runtime/base/local.mk
include runtime/objects/local.mk
include runtime/unwind/local.mk
include runtime/count/local.mk
include runtime/sample/local.mk
include runtime/thread/local.mk
include runtime/output/local.mk
include runtime/process/local.mk
include runtime/wrap/local.mk
runtime_sources = $(filter %.c,$(runtime_files))

EXTRA_DIST += $(runtime_files) runtime/arch runtime/runtime.ld runtime/static_tls.c \
	runtime/mcountmt.pc.in runtime/README

if HAVE_PORT
include_HEADERS = runtime/mcountmt.h
dist_man_MANS += runtime/mcountmt.3 runtime/mcountmt.7
runtimedir = $(libdir)
runtime_DATA = runtime/libmcountmt.a runtime/libmcountmt.o runtime/libmcountmt-preload.so
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = runtime/mcountmt.pc
endif
CLEANFILES += $(runtime_DATA) $(pkgconfig_DATA) runtime/whole.o runtime/libdir \
	runtime/static_tls.part runtime/static_tls.deps

# Every .c and .S file of the port's folder is built.
port_directory = $(srcdir)/runtime/arch/$(port)
port_sources = $(patsubst $(srcdir)/%,%,$(sort $(wildcard $(port_directory)/*.[cS])))

# configure reads these, so a change to one runs it again.
CONFIG_STATUS_DEPENDENCIES = $(srcdir)/runtime/arch/ports $(wildcard $(port_directory)/flags.sh)

# These come after the user's CFLAGS because the runtime is wrong without them: it runs before TLS
# and relocation, inside other functions' prologues, and must never call its own hooks.
# __NO_INLINE__ keeps glibc's inline functions out.  Some use floating point, which gcc 10 and older
# then refuse, and some turn the runtime's string functions into calls of libc's.
runtime_flags = -O2 -fPIC -fvisibility=hidden -fno-plt -fno-lto -fno-stack-protector \
	-fno-sanitize=all -U_FORTIFY_SOURCE -D__NO_INLINE__ -fno-builtin -fasynchronous-unwind-tables \
	$(port_flags)

# The runtime knows where its preload library is installed, so a new libdir rebuilds it.
runtime/libdir: Makefile runtime-always
	@$(MKDIR_P) runtime; test "`cat $@ 2>/dev/null`" = '$(libdir)' || echo '$(libdir)' >$@
runtime-always:
.PHONY: runtime-always

runtime_compile = $(CC) $(AM_CPPFLAGS) -I$(port_directory) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) \
	-DPRELOAD_PATH='"$(libdir)/libmcountmt-preload.so"' $(runtime_flags)
runtime_stems = $(basename $(runtime_sources) $(filter %.c,$(gmonfmt_freestanding)) $(port_sources))
runtime_parts = $(runtime_stems:=.part)
CLEANFILES += $(runtime_parts) $(runtime_stems:=.deps)

# Automake's own rules would put the user's CFLAGS last.  The compiler lists each part's headers.
compile_part = $(MKDIR_P) $(@D) && $(runtime_compile) -MMD -MP -MF $*.deps -c $< -o $@
.c.part:
	$(AM_V_CC)$(compile_part)
.S.part:
	$(AM_V_CC)$(compile_part)
-include $(runtime_stems:=.deps)
runtime/process/copies.part: runtime/libdir

# Section groups, such as i386's pc thunks, are dissolved between two partial links.  The final link
# would discard a group that the program has too, though by then our names for it are local.
runtime/whole.o: $(runtime_parts) runtime/runtime.ld
	$(AM_V_CCLD)$(runtime_compile) -r -nostdlib $(runtime_parts) -lgcc -o $@.tmp.o
	$(AM_V_at)$(OBJCOPY) --remove-section=.group $@.tmp.o
	$(AM_V_at)$(runtime_compile) -r -nostdlib -Wl,-T,$(srcdir)/runtime/runtime.ld $@.tmp.o -o $@
	$(AM_V_at)rm $@.tmp.o

# A program sees the public names and the bounds of the code.  Other names that relocations need
# get a prefix, so that none can be taken for one of its own; GNU gprof ignores them for the dot.
runtime/libmcountmt.o: runtime/whole.o
	$(AM_V_GEN)$(OBJCOPY) --localize-hidden --wildcard -L '*_text_start' -L '*_text_end' $< $@.tmp
	$(AM_V_at)$(NM) $@.tmp | awk '$$2 ~ /^[bdrt]$$/ && $$3 ~ /^[a-z]/ && !seen[$$3]++ \
	    { print $$3, "__mcountmt." $$3 }' >$@.names
	$(AM_V_at)$(OBJCOPY) --strip-unneeded -K __mcountmt_text_start -K __mcountmt_text_end \
	    --redefine-syms=$@.names $@.tmp $@
	$(AM_V_at)rm $@.tmp $@.names

# -lmcountmt finds a linker script that names the object.  Unlike a member of an archive or a shared
# library, that is linked in whatever the order of flags, --as-needed or LTO.
runtime/libmcountmt.a: Makefile
	$(AM_V_GEN)$(MKDIR_P) runtime; printf '%s\n' \
	    '/* This is a linker script, not an archive.  It links the mcountmt runtime.  */' \
	    'INPUT(libmcountmt.o $(runtime_libs))' >$@

# Its code never runs.  On ARM its unwind table would make the library need libgcc_s.
runtime/static_tls.part: runtime_flags += -fno-asynchronous-unwind-tables -fno-unwind-tables
runtime/libmcountmt-preload.so: runtime/libmcountmt.o runtime/static_tls.part
	$(AM_V_CCLD)$(CC) $(LDFLAGS) -shared -Wl,-z,now,-z,nodelete,-soname,libmcountmt-preload.so \
	    runtime/libmcountmt.o runtime/static_tls.part $(runtime_libs) -o $@

runtime/mcountmt.pc: runtime/mcountmt.pc.in runtime/libdir configure.ac
	$(AM_V_GEN)sed -e 's|[@]prefix@|$(prefix)|' -e 's|[@]libdir@|$(libdir)|' \
	    -e 's|[@]includedir@|$(includedir)|' -e 's|[@]VERSION@|$(VERSION)|' \
	    $(srcdir)/runtime/mcountmt.pc.in >$@
