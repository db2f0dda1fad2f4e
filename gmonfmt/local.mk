# What the runtime links as well: no malloc, no stdio.
gmonfmt_freestanding = gmonfmt/buffer.c gmonfmt/cursor.c

noinst_LIBRARIES += gmonfmt/libgmonfmt.a
gmonfmt_libgmonfmt_a_SOURCES = $(gmonfmt_freestanding) gmonfmt/pages.c \
	gmonfmt/buffer.h gmonfmt/companion.h gmonfmt/pages.h gmonfmt/project.h
