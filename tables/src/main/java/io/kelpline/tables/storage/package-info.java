/** Where tables and checkpoints live: locations, Hadoop's settings, and the counting of I/O. */
@NullMarked
package io.kelpline.tables.storage;

import org.jspecify.annotations.NullMarked;
