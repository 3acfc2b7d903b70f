/**
 * Where tables and checkpoints live: Hadoop's settings and file systems, and the counting of I/O.
 */
@NullMarked
package io.kelpline.tables.storage;

import org.jspecify.annotations.NullMarked;
