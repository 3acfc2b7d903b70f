/**
 * Tests of what users get: the chart, the distribution, the tarball, a clone and the tutorial.
 * Those marked {@link io.kelpline.shipping.Slow} run only through dev/cluster-test.
 */
package io.kelpline.shipping;
