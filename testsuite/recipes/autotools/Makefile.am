bin_PROGRAMS = app
app_SOURCES = app.c
app_CFLAGS = -pthread $(PROFILE_CFLAGS)
app_LDADD = $(PROFILE_LIBS)
