#include "platform/xml_scan.h"

#include "base/text.h"

#include <expat.h>
#include <string.h>

typedef struct {
    ss_pool *pool;
    const char *folder;
    ss_texts paths;
} file_list;

static void list_files(void *context, const char *element, const char **attributes)
{
    file_list *list = context;
    (void)element;
    for (const char **at = attributes; *at != NULL; at += 2)
        if ((ss_equal(at[0], "file") || ss_ends_with(at[0], "_file")) && at[1][0] != '\0')
            SS_PUSH(list->pool, list->paths,
                    ss_format(list->pool, "%s%s", at[1][0] == '/' ? "" : list->folder, at[1]));
}

ss_texts ss_xml_named_files(ss_pool *pool, const ss_source *source)
{
    file_list list = {pool, source->folder, {0}};
    if (source->xml == NULL)
        return list.paths;
    XML_Parser parser = XML_ParserCreate("UTF-8");
    if (parser == NULL)
        ss_out_of_memory();
    XML_SetUserData(parser, &list);
    XML_SetStartElementHandler(parser, list_files);
    if (XML_Parse(parser, source->xml, (int)strlen(source->xml), true) != XML_STATUS_OK)
        list.paths.count = 0;
    XML_ParserFree(parser);
    return list.paths;
}
