#include "scenario/import/formats.h"

#include "io/text.h"

#include <string.h>

bool ss_is_simgrid_opening(const ss_texts *words)
{
    static const char *const openings[] = {"<?xml", "<!DOCTYPE", "<platform", "<platform>", NULL};
    return ss_find_word(openings, words->items[0]) >= 0;
}

int ss_import_simgrid_xml(ss_source *source, ss_pool *pool, ss_error *err)
{
    (void)pool;
    (void)err;
    source->xml = source->text + strspn(source->text, " \t\n");
    return SS_OK;
}
