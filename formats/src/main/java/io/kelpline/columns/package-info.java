/**
 * Rows taken apart into columns, as Parquet stores them. Readers fill them and the data files'
 * writer takes them, so that most values never become objects.
 */
@NullMarked
package io.kelpline.columns;

import org.jspecify.annotations.NullMarked;
