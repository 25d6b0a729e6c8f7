/* Going through the elements of a SimGrid platform, and making the copy that SimGrid will load. */
#ifndef SS_PLATFORM_XML_WALK_H
#define SS_PLATFORM_XML_WALK_H

#include "base/buffer.h"

/* What becomes of an element in the copy. A wrapped one gets a zone around it. */
typedef enum { SS_XML_KEEP, SS_XML_DROP, SS_XML_WRAP } ss_xml_edit;

typedef struct ss_xml_element ss_xml_element;
struct ss_xml_element {
    char name[24], routing[24];
    const char **attributes; /* names and values in turn; gone after the element's own visit */
    ss_xml_element *parent;
    int depth; /* 1 directly under <platform> */
    int64_t line;
    int64_t members;  /* for a visitor to count in */
    int64_t scope;    /* likewise for a visitor's own use */
    ss_xml_edit edit; /* for a visitor to set */
};

/* Called at the start of each element inside <platform>. A failure ends the walk. */
typedef int ss_xml_visitor(void *context, ss_xml_element *element, ss_error *err);

/* Appends the edited copy to `copy`, with every element on the line that it was on. */
int ss_xml_walk(ss_buffer *copy, const char *xml, ss_xml_visitor *visit, void *context,
                ss_error *err);

/* "" if the element has none. */
const char *ss_xml_attribute(const ss_xml_element *element, const char *name);

bool ss_xml_is(const ss_xml_element *element, const char *name);

/* Whether it is a zone with this routing. */
bool ss_xml_routes_by(const ss_xml_element *element, const char *routing);

#endif
