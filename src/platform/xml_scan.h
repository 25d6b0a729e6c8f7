/* Reading a SimGrid platform's elements, for what must be known before SimGrid loads it. */
#ifndef SS_PLATFORM_XML_SCAN_H
#define SS_PLATFORM_XML_SCAN_H

#include "scenario/catalog.h"

/*
 * The profiles and traces that an XML platform names, as paths from the current folder. Empty if
 * the source is not XML, or is broken.
 */
ss_texts ss_xml_named_files(ss_pool *pool, const ss_source *source);

#endif
