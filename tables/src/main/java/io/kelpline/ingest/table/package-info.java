/** The log store that users name in Spark's settings, which keeps it in this package. */
@NullMarked
package io.kelpline.ingest.table;

import org.jspecify.annotations.NullMarked;
