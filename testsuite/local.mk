EXTRA_DIST += testsuite

run_python = TEST_BUILD=$(abs_top_builddir) python3 -B

check-local:
	$(run_python) $(top_srcdir)/testsuite/run.py $(TESTFLAGS)

# Every directory is named, so that none given to configure can lead outside the build tree.
stage = $(abs_top_builddir)/stage
staged:
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR= prefix=$(stage) bindir=$(stage)/bin \
	    libdir=$(stage)/lib includedir=$(stage)/include mandir=$(stage)/share/man >/dev/null

# For the tests that compile parts of the product themselves.
print-sources:
	@printf '%s\n' $(gmonfmt_libgmonfmt_a_SOURCES) $(runtime_sources) $(port_sources) \
	    $(reporter_libreporter_a_SOURCES)
print-port:
	@echo $(port)

demo: staged
	$(MKDIR_P) demo
	cd demo && $(SHELL) $(abs_top_srcdir)/testsuite/demo/run.sh $(stage)

screenshot: staged
	$(MKDIR_P) demo
	cd demo && $(SHELL) $(abs_top_srcdir)/testsuite/demo/screenshot.sh $(stage) \
	    $(abs_top_srcdir)/reporter/html/screenshot.png

stress:
	STRESS=full $(run_python) $(top_srcdir)/testsuite/run.py --jobs=1 test_stress test_differential

bench:
	$(run_python) $(top_srcdir)/testsuite/bench $(BENCHFLAGS)

accuracy:
	$(run_python) $(top_srcdir)/testsuite/bench/accuracy.py $(BENCHFLAGS)

savings:
	$(run_python) $(top_srcdir)/testsuite/bench/savings.py $(BENCHFLAGS)

fuzz: staged
	$(run_python) $(top_srcdir)/testsuite/fuzz/fuzz.py $(FUZZFLAGS)

.PHONY: staged print-sources print-port demo screenshot stress bench accuracy savings fuzz

clean-local:
	rm -rf stage test-cache toolchains demo fuzz

dist-hook:
	find $(distdir)/testsuite -name __pycache__ -prune -exec rm -rf {} +
	find $(distdir)/runtime/arch \( -name '*.part' -o -name '*.deps' \) -exec rm -f {} +
