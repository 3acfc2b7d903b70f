/** What writers and operators do, and the rows that the table must have as a result. */
@NullMarked
package io.kelpline.simulation.model;

import org.jspecify.annotations.NullMarked;
