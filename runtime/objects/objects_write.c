/* Puts the table of objects into a companion image.  */
#include "runtime/objects/object.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/safe_read.h"

static void write_object(struct buffer *out, const struct object *object)
{
    const struct image *image = &object->image;
    struct companion_object record = {.number = object->number,
                                      .path = object->path,
                                      .build_id = image->build_id,
                                      .build_id_size = image->build_id_size,
                                      .load_bias = image->bias};
    if (image->code.high) {
        record.low = image->code.low - image->bias;
        record.high = image->code.high - image->bias;
    }
    uint8_t last;
    if (atomic_load(&object->placed) && safe_read(&last, image->header + image->file_size - 1, 1)) {
        record.image = (const uint8_t *)image->header;
        record.image_size = image->file_size;
    }
    companion_put_object(out, &record);
}

void objects_write(struct buffer *out)
{
    for (const struct object *object = object_table_newest(); object; object = object->older)
        if (object->first == object)
            write_object(out, object);
}
