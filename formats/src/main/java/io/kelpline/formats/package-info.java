/**
 * Turns one file's bytes into rows of the table's schema, and says when that schema must grow. It
 * knows Spark's types, but no session, Kafka or Delta. Other modules use only this package.
 */
@NullMarked
package io.kelpline.formats;

import org.jspecify.annotations.NullMarked;
