EXTRA_DIST += tools/embed
