toolchains:
	TOOLCHAINS='$(or $(TOOLCHAINS),all)' $(run_python) $(top_srcdir)/testsuite/run.py --no-skip \
	    toolchains.test_systems
.PHONY: toolchains
