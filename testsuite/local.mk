check-local:
	python3 $(top_srcdir)/testsuite/run.py --build=$(abs_top_builddir) $(TESTFLAGS)
