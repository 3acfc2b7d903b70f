/**
 * Work on the source beside the stream: scans for what events missed, and clearing loaded files
 * away.
 */
@NullMarked
package io.kelpline.engine.reconcile;

import org.jspecify.annotations.NullMarked;
