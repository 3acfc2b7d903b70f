package io.kelpline.simulation.threads;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Rewritten classes call this static method in place of the named class's method of the same name.
 * The receiver, if there is one, is the first parameter.
 */
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.METHOD)
public @interface Replaces {
  Class<?> value();
}
