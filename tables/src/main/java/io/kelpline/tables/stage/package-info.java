/**
 * A table that only hands its rows on: they wait in a Spark query's checkpoint until the query has
 * had them.
 */
@NullMarked
package io.kelpline.tables.stage;

import org.jspecify.annotations.NullMarked;
