package io.kelpline.filer;

import static io.kelpline.testkit.FileStoreContract.list;
import static io.kelpline.testkit.FileStoreContract.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Bin;
import io.kelpline.core.store.StoredFile;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsSeaweedFs
class FilerRemovalsTest {
  private final LandingZone zone = LandingZone.filer();
  private final String root = zone.source().path();
  private final FilerStore store = new FilerStore(zone.source(), Options.defaults());
  private final Filers filers = new Filers(zone.source().addresses(), Options.defaults());

  @AfterEach
  void close() {
    store.close();
    filers.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFileThatReplacesItJustAfterTheCheckStays(boolean archives) throws IOException {
    StoredFile checked = put("one");
    StoredFile next = put("two");

    assertThat(
            new FilerRemovals(store, filers)
                .remove(checked, archives ? zone.path("old.csv") : null))
        .isFalse();
    assertThat(store.tidyBin(root, Duration.ZERO).putBack()).isEmpty();
    assertThat(list(store, root)).containsExactly(next);
    assertThat(text(store, next)).isEqualTo("two");
  }

  @Test
  void whatACrashLeftInTheBinGoesBackBesideANewFileOfItsName() throws IOException {
    StoredFile first = put("one");
    new Mutations(filers.current()).rename(first.path(), Bin.newSlot(first).placeOf(first.path()));
    StoredFile next = put("two");

    Bin.Tidied tidied = store.tidyBin(root, Duration.ofHours(1));

    StoredFile back = store.stat(zone.path("a." + first.version() + ".csv")).orElseThrow();
    assertThat(tidied.putBack()).containsExactly(back);
    assertThat(list(store, root)).containsExactlyInAnyOrder(back, next);
    assertThat(text(store, back)).isEqualTo("one");
  }

  private StoredFile put(String content) throws IOException {
    zone.put("a.csv", content);
    return store.stat(zone.path("a.csv")).orElseThrow();
  }
}
