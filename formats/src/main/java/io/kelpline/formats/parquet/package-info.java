/** Reads Parquet a page at a time, and puts its records together. */
@NullMarked
package io.kelpline.formats.parquet;

import org.jspecify.annotations.NullMarked;
