#include "platform/xml/walk.h"

#include "io/text.h"
#include "platform/xml/export.h"

#include <ctype.h>
#include <expat.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* New versions of Expat prefer 64-bit positions, which old ones lack and 1 GiB does not need. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { MOST_LEVELS = 256 };

typedef struct {
    XML_Parser parser;
    const char *text;
    ss_buffer *copy;
    int64_t copied; /* how much of the text has been dealt with */
    ss_xml_visitor *visit;
    void *context;
    ss_error *err;
    int status, depth;
    bool has_doctype;
    ss_xml_element open[MOST_LEVELS + 1];
} walker;

const char *ss_xml_attribute(const ss_xml_element *element, const char *name)
{
    for (const char **at = element->attributes; *at != NULL; at += 2)
        if (ss_equal(at[0], name))
            return at[1];
    return "";
}

bool ss_xml_is(const ss_xml_element *element, const char *name)
{
    return ss_equal(element->name, name);
}

bool ss_xml_routes_by(const ss_xml_element *element, const char *routing)
{
    return strcasecmp(element->routing, routing) == 0;
}

static void append_line_ends(ss_buffer *out, const char *from, const char *end)
{
    for (; from < end; from++)
        if (*from == '\n')
            ss_append(out, "\n");
}

/* Appends a tag up to its ">", with spaces between its attributes. Returns where it stopped. */
static const char *append_tag(ss_buffer *out, const char *at)
{
    for (;;) {
        const char *quote = at + strcspn(at, ">\"'");
        const char *end = *quote == '"' || *quote == '\'' ? strchr(quote + 1, *quote) : NULL;
        const char *stop = end != NULL ? end + 1 : quote;
        ss_append_bytes(out, at, (size_t)(stop - at));
        if (end == NULL)
            return stop;
        if (isalpha((unsigned char)*stop))
            ss_append(out, " ");
        at = stop;
    }
}

/*
 * SimGrid allows three things that XML forbids: "--" in a comment, a comment above <?xml?>, and
 * attributes with no space between them. So comments and <?xml?> go, and the space is put in.
 */
static void make_well_formed(ss_buffer *out, const char *at)
{
    for (const char *tag; (tag = strchr(at, '<')) != NULL;) {
        ss_append_bytes(out, at, (size_t)(tag - at));
        const char *closer = ss_starts_with(tag, "<!--") ? "-->" : tag[1] == '?' ? "?>" : NULL;
        if (closer == NULL) {
            at = append_tag(out, tag);
            continue;
        }
        const char *end = strstr(tag, closer);
        at = end != NULL ? end + strlen(closer) : tag;
        if (end == NULL)
            break;
        append_line_ends(out, tag, end);
    }
    ss_append(out, at);
}

/* Moves on to a byte of the text, which is copied or else leaves only its line ends. */
static void advance(walker *w, int64_t end, bool is_copied)
{
    if (end <= w->copied)
        return;
    if (is_copied)
        ss_append_bytes(w->copy, w->text + w->copied, (size_t)(end - w->copied));
    else
        append_line_ends(w->copy, w->text + w->copied, w->text + end);
    w->copied = end;
}

/* Versions of SimGrid differ in the first lines that they accept, so the copy has our own. */
static int start_platform(walker *w, ss_xml_element *root)
{
    if (!ss_xml_is(root, "platform"))
        return ss_invalid(w->err, "this is not a SimGrid platform: expected <platform>, not <%s>",
                          root->name);
    if (!w->has_doctype)
        return ss_invalid(w->err, "SimGrid needs a DOCTYPE above <platform>; add the line %s",
                          SS_XML_DOCTYPE);
    if (strtod(ss_xml_attribute(root, "version"), NULL) < 4)
        return ss_invalid(w->err, "expected <platform version=\"4.1\">; SimGrid's "
                                  "simgrid_update_xml converts files older than version 4");
    ss_append(w->copy, SS_XML_DOCTYPE);
    advance(w, XML_GetCurrentByteIndex(w->parser), false);
    return SS_OK;
}

static int start_element(walker *w, ss_xml_element *element)
{
    if (element->depth == MOST_LEVELS)
        return ss_invalid(w->err, "nested deeper than the limit of %d levels", MOST_LEVELS);
    SS_TRY(w->visit(w->context, element, w->err));
    if (element->edit != SS_XML_KEEP)
        advance(w, XML_GetCurrentByteIndex(w->parser), true);
    if (element->edit == SS_XML_WRAP)
        ss_append(w->copy, "<zone id=\"simshard-wrapper\" routing=\"Full\">");
    return SS_OK;
}

static void on_start(void *context, const char *name, const char **attributes)
{
    walker *w = context;
    ss_xml_element *element = &w->open[w->depth];
    *element = (ss_xml_element){.attributes = attributes,
                                .parent = w->depth > 0 ? element - 1 : NULL,
                                .depth = w->depth,
                                .line = (int64_t)XML_GetCurrentLineNumber(w->parser)};
    w->depth++;
    snprintf(element->name, sizeof element->name, "%s", name);
    snprintf(element->routing, sizeof element->routing, "%s", ss_xml_attribute(element, "routing"));
    w->status = (element->depth == 0 ? start_platform : start_element)(w, element);
    if (w->status != SS_OK) {
        ss_error_prefix(w->err, "line %" PRId64, element->line);
        XML_StopParser(w->parser, false);
    }
}

static void on_end(void *context, const char *name)
{
    walker *w = context;
    (void)name;
    ss_xml_edit edit = w->open[--w->depth].edit;
    if (edit != SS_XML_KEEP)
        advance(w, XML_GetCurrentByteIndex(w->parser) + XML_GetCurrentByteCount(w->parser),
                edit == SS_XML_WRAP);
    if (edit == SS_XML_WRAP)
        ss_append(w->copy, "</zone>");
}

static void on_doctype_end(void *context)
{
    ((walker *)context)->has_doctype = true;
}

int ss_xml_walk(ss_buffer *copy, const char *xml, ss_xml_visitor *visit, void *context,
                ss_error *err)
{
    ss_buffer text = ss_buffer_new(ss_pool_new());
    make_well_formed(&text, xml);
    walker w = {XML_ParserCreate("UTF-8"), text.bytes, copy, 0, visit, context, .err = err};
    if (w.parser == NULL)
        ss_out_of_memory();
    XML_SetUserData(w.parser, &w);
    XML_SetElementHandler(w.parser, on_start, on_end);
    XML_SetEndDoctypeDeclHandler(w.parser, on_doctype_end);
    if (XML_Parse(w.parser, text.bytes, (int)text.length, true) == XML_STATUS_OK)
        advance(&w, text.length, true);
    else if (w.status == SS_OK)
        w.status = ss_invalid(err, "line %" PRId64 ": not valid XML: %s",
                              (int64_t)XML_GetCurrentLineNumber(w.parser),
                              XML_ErrorString(XML_GetErrorCode(w.parser)));
    XML_ParserFree(w.parser);
    ss_pool_free(text.pool);
    return w.status;
}
