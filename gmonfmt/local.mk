# The runtime links the freestanding files too, so they use neither malloc nor stdio.
gmonfmt_freestanding =
gmonfmt_hosted =

# Each folder uses only those before it.
include gmonfmt/base/local.mk
include gmonfmt/symbols/local.mk
include gmonfmt/companion/local.mk
include gmonfmt/gmon/local.mk

noinst_LIBRARIES += gmonfmt/libgmonfmt.a
gmonfmt_libgmonfmt_a_SOURCES = $(gmonfmt_freestanding) $(gmonfmt_hosted)

EXTRA_DIST += gmonfmt/README
dist_man_MANS += gmonfmt/mtgmon.out.5
