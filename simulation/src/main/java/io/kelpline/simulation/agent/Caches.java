package io.kelpline.simulation.agent;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.kelpline.simulation.threads.Replaces;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** The product's caches. What one run left in a static one would change the next run's course. */
public final class Caches {
  private static final List<WeakReference<Cache<?, ?>>> MADE = new CopyOnWriteArrayList<>();

  private Caches() {}

  @Replaces(CacheBuilder.class)
  public static <K, V> Cache<K, V> build(CacheBuilder<K, V> builder) {
    return noted(builder.build());
  }

  @Replaces(CacheBuilder.class)
  public static <K, V> LoadingCache<K, V> build(
      CacheBuilder<K, V> builder, CacheLoader<? super K, V> loader) {
    return noted(builder.build(loader));
  }

  private static <C extends Cache<?, ?>> C noted(C cache) {
    MADE.add(new WeakReference<>(cache));
    return cache;
  }

  public static void emptyAll() {
    MADE.removeIf(cache -> cache.refersTo(null));
    MADE.forEach(cache -> Optional.ofNullable(cache.get()).ifPresent(Cache::invalidateAll));
  }
}
