#include "io/spill.h"

#include "io/file.h"

#include <string.h>
#include <unistd.h>

enum { BLOCK_ITEMS = 512 };

ss_spill ss_spill_new(ss_pool *pool, ss_spill_file *disk, size_t item_bytes)
{
    return (ss_spill){disk, item_bytes, .latest = ss_buffer_new(pool)};
}

/* Past stdio, whose buffer the workers would inherit. */
static void write_block(ss_spill *list)
{
    ss_spill_file *disk = list->disk;
    ss_buffer *block = &list->latest;
    if (disk->file == NULL && (disk->file = tmpfile()) != NULL)
        ss_close_with(block->pool, disk->file);
    if (disk->file == NULL ||
        pwrite(fileno(disk->file), block->bytes, (size_t)block->length, disk->end) != block->length)
        return;
    SS_PUSH(block->pool, list->blocks, disk->end);
    disk->end += block->length;
    ss_buffer_clear(block);
}

void ss_spill_add(ss_spill *list, const void *item)
{
    ss_append_bytes(&list->latest, item, list->item_bytes);
    if (++list->count == (list->blocks.count + 1) * BLOCK_ITEMS)
        write_block(list);
}

void ss_spill_get(void *out, const ss_spill *list, int64_t index)
{
    int64_t size = (int64_t)list->item_bytes, written = list->blocks.count * BLOCK_ITEMS;
    if (index >= written)
        memcpy(out, list->latest.bytes + (index - written) * size, list->item_bytes);
    else if (pread(fileno(list->disk->file), out, list->item_bytes,
                   list->blocks.items[index / BLOCK_ITEMS] + index % BLOCK_ITEMS * size) != size)
        ss_out_of_memory(); /* the file stands in for memory */
}
