/** Reading files into data files: the tasks, their limits, and the driver's side of a batch. */
@NullMarked
package io.kelpline.engine.read;

import org.jspecify.annotations.NullMarked;
