/** Hosts a pipeline: the engine, with Spark for its tasks and Kafka for its notices. */
@NullMarked
package io.kelpline.ingest;

import org.jspecify.annotations.NullMarked;
