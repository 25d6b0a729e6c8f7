EXTRA_DIST += doc
man1_MANS = simshard.1
CLEANFILES += simshard.1

simshard.1: doc/simshard.1.in Makefile
	$(AM_V_GEN)sed -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]pkgdatadir@|$(pkgdatadir)|' \
		-e 's|[@]docdir@|$(docdir)|' $(srcdir)/doc/simshard.1.in >$@.tmp && mv $@.tmp $@

# The pages and their pictures keep their places, so that the links between them hold.
list_manual = cd $(srcdir) && find README.md doc -name '*.md' -o -name '*.png' -o -name '*.svg'

install-data-local:
	for file in `$(list_manual)`; do \
		$(MKDIR_P) "$(DESTDIR)$(docdir)/`dirname $$file`" && \
		$(INSTALL_DATA) $(srcdir)/$$file "$(DESTDIR)$(docdir)/$$file" || exit 1; \
	done

uninstall-local:
	for file in `$(list_manual)`; do rm -f "$(DESTDIR)$(docdir)/$$file"; done
