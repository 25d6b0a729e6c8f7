libsimshard_a_SOURCES += \
	src/report/comparison.c \
	src/report/comparison.h \
	src/report/explain.c \
	src/report/explain.h \
	src/report/footnotes.c \
	src/report/gains.c \
	src/report/html.h \
	src/report/html_elements.c \
	src/report/html_page.c \
	src/report/html_point.c \
	src/report/html_rows.c \
	src/report/html_sample.c \
	src/report/plan_json.c \
	src/report/plan_text.c \
	src/report/plan_view.h \
	src/report/prose.c \
	src/report/prose.h \
	src/report/records.c \
	src/report/records.h \
	src/report/shortlist.c \
	src/report/shortlist.h \
	src/report/table.c \
	src/report/timeline.c \
	src/report/timeline.h \
	src/report/trace.c \
	src/report/trace.h \
	src/report/verdict.c
