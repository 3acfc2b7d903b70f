/** Iceberg tables, in a folder or in a REST catalog, through Iceberg's own library. */
@NullMarked
package io.kelpline.tables.iceberg;

import org.jspecify.annotations.NullMarked;
