/* Other programs' formats: how each is recognised, and its reader. import.c has their table. */
#ifndef SS_SCENARIO_IMPORT_FORMATS_H
#define SS_SCENARIO_IMPORT_FORMATS_H

#include "scenario/import/source.h"

/* Sets source->json. For a JSON format, that holds the file's own keys on entry. */
typedef int ss_reader(ss_source *source, ss_pool *pool, ss_error *err);

/* Whether these are the words of a line that only this format has. */
typedef bool ss_line_test(const ss_texts *words);

typedef bool ss_keys_test(const cJSON *json);

/* A config.json of Transformers, as `model` keys. */
ss_keys_test ss_is_hugging_face;
ss_reader ss_import_hugging_face;

/* The output of `nvidia-smi topo -m`, as `platform` keys. */
ss_line_test ss_is_topology_header;
ss_reader ss_import_topology;

/* A SimGrid platform, which stays XML. */
ss_line_test ss_is_simgrid_opening;
ss_reader ss_import_simgrid_xml;

/* A CSV file, as the list `model.tables`. */
ss_reader ss_import_tables;

#endif
