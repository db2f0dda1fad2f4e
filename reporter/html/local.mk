# The page's files become array initializers for export/html.c.  The scripts are joined in this order.
html_scripts = \
	reporter/html/dom.js \
	reporter/html/list.js \
	reporter/html/data.js \
	reporter/html/model.js \
	reporter/html/stretch.js \
	reporter/html/state.js \
	reporter/html/address.js \
	reporter/html/format.js \
	reporter/html/names.js \
	reporter/html/losses.js \
	reporter/html/verdict.js \
	reporter/html/lanes.js \
	reporter/html/flame_layout.js \
	reporter/html/flame.js \
	reporter/html/balance.js \
	reporter/html/locks.js \
	reporter/html/table.js \
	reporter/html/detail.js \
	reporter/html/main.js
html_includes = reporter/html/markup.inc reporter/html/style.inc reporter/html/script.inc

reporter/html/markup.inc: reporter/html/page.html
reporter/html/style.inc: reporter/html/page.css
reporter/html/script.inc: $(html_scripts)
$(html_includes):
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tu1 $^ >$@.tmp && \
		sed 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp

BUILT_SOURCES += $(html_includes)
CLEANFILES += $(html_includes)
EXTRA_DIST += reporter/html/README reporter/html/screenshot.png reporter/html/tsconfig.json \
	reporter/html/page.html reporter/html/page.css $(html_scripts)
