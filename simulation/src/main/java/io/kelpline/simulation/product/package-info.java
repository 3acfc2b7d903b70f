/** Puts the product's own classes together as a notifier, a driver and a command. */
@NullMarked
package io.kelpline.simulation.product;

import org.jspecify.annotations.NullMarked;
