/** The engine of one pipeline, put together. It knows no Spark session, Kafka or table format. */
@NullMarked
package io.kelpline.engine;

import org.jspecify.annotations.NullMarked;
