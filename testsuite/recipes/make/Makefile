CFLAGS = -O2 -g -pthread
LDFLAGS = -pthread

ifdef PROFILE
CFLAGS += -pg $(shell pkg-config --cflags mcountmt)
LDLIBS += $(shell pkg-config --libs mcountmt)
endif

app: app.o
