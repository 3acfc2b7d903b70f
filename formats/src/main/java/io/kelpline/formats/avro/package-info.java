/** Reads Avro's container files a block at a time. */
@NullMarked
package io.kelpline.formats.avro;

import org.jspecify.annotations.NullMarked;
