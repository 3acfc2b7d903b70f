/** The table and its history in Spark SQL, for commands. */
@NullMarked
package io.kelpline.ingest.sql;

import org.jspecify.annotations.NullMarked;
