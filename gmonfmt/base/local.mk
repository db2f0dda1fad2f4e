gmonfmt_freestanding += \
	gmonfmt/base/buffer.c gmonfmt/base/buffer.h \
	gmonfmt/base/cursor.c gmonfmt/base/cursor.h \
	gmonfmt/base/hash_table.c gmonfmt/base/hash_table.h \
	gmonfmt/base/number.h \
	gmonfmt/base/pages.h \
	gmonfmt/base/pair_map.c gmonfmt/base/pair_map.h \
	gmonfmt/base/route.c gmonfmt/base/route.h \
	gmonfmt/base/sort.c gmonfmt/base/sort.h
gmonfmt_hosted += gmonfmt/base/pages.c
