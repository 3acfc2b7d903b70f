package io.kelpline.engine.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.io.ByteStreams;
import io.kelpline.core.local.LocalStore;
import io.kelpline.core.store.FileStore;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredBytesTest {
  @Test
  void itCountsTheRangesThatWereReadAndKeepsNone(@TempDir Path folder) throws IOException {
    LandingZone zone = LandingZone.folder(folder);
    zone.put("a", new byte[300]);
    try (var store = new LocalStore(zone.source())) {
      var bytes =
          StoredBytes.streamed(
              store, store.stat(zone.path("a")).orElseThrow(), FileStore.Pin.PREFIX);
      WeakReference<byte[]> first = read(bytes, 0, 100);
      WeakReference<byte[]> second = read(bytes, 250, 300);

      await()
          .until(
              () -> {
                System.gc();
                return first.refersTo(null) && second.refersTo(null);
              });
      assertThat(bytes.io()).isEqualTo(new IoCount(150, 2, 0, 0));
    }
  }

  private static WeakReference<byte[]> read(StoredBytes bytes, int from, int to)
      throws IOException {
    byte[] range = new byte[to - from];
    try (InputStream in = bytes.open(from, to)) {
      ByteStreams.readFully(in, range);
    }
    return new WeakReference<>(range);
  }
}
