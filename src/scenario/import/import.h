/* Tells a file's format, and turns its text into scenario keys. */
#ifndef SS_SCENARIO_IMPORT_IMPORT_H
#define SS_SCENARIO_IMPORT_IMPORT_H

#include "scenario/import/source.h"

/* Fills in the rest of a source that has its label and its text. */
int ss_import(ss_source *source, ss_pool *pool, ss_file_kind kind, ss_error *err);

#endif
