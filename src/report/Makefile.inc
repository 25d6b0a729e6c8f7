libsimshard_a_SOURCES += \
	src/report/html/elements.c \
	src/report/html/html.h \
	src/report/html/page.c \
	src/report/html/point.c \
	src/report/html/rows.c \
	src/report/html/sample.c \
	src/report/html/settings.c \
	src/report/plan_json.c \
	src/report/plan_view.h \
	src/report/records.c \
	src/report/records.h \
	src/report/text/cells.c \
	src/report/text/comparison.c \
	src/report/text/comparison.h \
	src/report/text/explain.c \
	src/report/text/explain.h \
	src/report/text/footnotes.c \
	src/report/text/gains.c \
	src/report/text/plan_text.c \
	src/report/text/prose.c \
	src/report/text/prose.h \
	src/report/text/table.c \
	src/report/text/table.h \
	src/report/text/verdict.c \
	src/report/timeline.c \
	src/report/timeline.h \
	src/report/trace.c
