/** What a pipeline is to do: its source, table and checkpoint, and the engine's options. */
@NullMarked
package io.kelpline.engine.spec;

import org.jspecify.annotations.NullMarked;
