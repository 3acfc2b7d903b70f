/** Spark sessions, and the running of tasks on their executors. */
@NullMarked
package io.kelpline.ingest.spark;

import org.jspecify.annotations.NullMarked;
