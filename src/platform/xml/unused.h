/* What an XML platform can say and we do not simulate, gathered into a few warnings. */
#ifndef SS_PLATFORM_XML_UNUSED_H
#define SS_PLATFORM_XML_UNUSED_H

#include "platform/xml/walk.h"

typedef struct {
    const char *reason;
    ss_texts names; /* of attributes, elements or props; only the first few */
    int64_t first_line;
} ss_xml_finding;

typedef struct {
    ss_pool *pool;
    SS_VECTOR(ss_xml_finding) findings;
} ss_xml_unused;

/* Takes any element but a prop of our own. */
void ss_xml_unused_add(ss_xml_unused *unused, const ss_xml_element *element);

/* One warning for each reason. */
ss_texts ss_xml_unused_notes(const ss_xml_unused *unused);

#endif
