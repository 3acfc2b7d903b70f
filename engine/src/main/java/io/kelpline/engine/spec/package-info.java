/** What a pipeline is to do: its source, table and checkpoint, and the options of the Spark job. */
@NullMarked
package io.kelpline.engine.spec;

import org.jspecify.annotations.NullMarked;
