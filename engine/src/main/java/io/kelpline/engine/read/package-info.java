/**
 * Reading files and writing their rows on Spark's executors, and the driver's side of those jobs.
 */
@NullMarked
package io.kelpline.engine.read;

import org.jspecify.annotations.NullMarked;
