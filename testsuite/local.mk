EXTRA_DIST += testsuite

run_python = TEST_BUILD=$(abs_top_builddir) python3 -B

check-local:
	$(run_python) $(top_srcdir)/testsuite/run.py $(TESTFLAGS)

demo: all
	$(MAKE) $(AM_MAKEFLAGS) install prefix=$(abs_top_builddir)/stage >/dev/null
	$(MKDIR_P) demo
	cd demo && $(SHELL) $(abs_top_srcdir)/testsuite/demo/run.sh $(abs_top_builddir)/stage

stress: all
	STRESS=full $(run_python) $(top_srcdir)/testsuite/run.py --jobs=1 test_stress

bench: all
	$(run_python) $(top_srcdir)/testsuite/bench $(BENCHFLAGS)

fuzz: all
	$(run_python) $(top_srcdir)/testsuite/fuzz/fuzz.py $(FUZZFLAGS)

.PHONY: demo stress bench fuzz

clean-local:
	rm -rf stage test-cache demo

dist-hook:
	find $(distdir)/testsuite -name __pycache__ -prune -exec rm -rf {} +
