/** The streaming source {@code format("kelpline")}, for users' own Spark queries. */
@NullMarked
package io.kelpline.source;

import org.jspecify.annotations.NullMarked;
