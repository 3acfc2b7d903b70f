package io.kelpline.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocationTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          seaweedfs://filer:8888/in|seaweedfs://filer:8888/in
          seaweedfs://filer//in/deep/|seaweedfs://filer:8888/in/deep
          seaweedfs://filer|seaweedfs://filer:8888/
          seaweedfs://a:1,b/in|seaweedfs://a:1,b:8888/in
          seaweedfs://[::1]:9/in|seaweedfs://[::1]:9/in
          seaweedfs://filer/a%20b/é#?*|seaweedfs://filer:8888/a%20b/é#?*
          """)
  void givesAFilerOneSpelling(String written, String canonical) {
    assertThat(Location.parseSource(written))
        .hasToString(canonical)
        .isEqualTo(Location.parseSource(canonical));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "s3://bucket/in",
        "file://host/in",
        "seaweedfs:///in",
        "seaweedfs://a,/in",
        "seaweedfs://a:0/in",
        "seaweedfs://a:70000/in",
        "seaweedfs://a:port/in",
        "seaweedfs://me@a/in",
        "seaweedfs://a/in/../out",
        "in\0"
      })
  void refusesWhatIsNoSource(String text) {
    assertThatThrownBy(() -> Location.parseSource(text)).isInstanceOf(UsageException.class);
  }

  @Test
  void givesAFolderOneSpelling(@TempDir Path temp) throws Exception {
    Path folder = Files.createDirectory(temp.resolve("in")).toRealPath();
    Path link = Files.createSymbolicLink(temp.resolve("link"), folder);

    assertThat(Location.parseSource(link + "/")).isEqualTo(Location.parseSource(folder + "/../in"));
    assertThat(Location.parseSource(link.toString())).hasToString(folder.toString());
  }

  @Test
  void tellsAMissingFolderFromAFile(@TempDir Path temp) throws Exception {
    String file = Files.createFile(temp.resolve("a.csv")).toString();

    assertThatThrownBy(() -> Location.parseSource(file))
        .isExactlyInstanceOf(KelplineException.class)
        .hasMessageContaining("is a file");
    assertThatThrownBy(() -> Location.parseSource(file + ".gone"))
        .isExactlyInstanceOf(KelplineException.class)
        .hasMessageContaining("does not exist");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/in",
        "/in/",
        "/input/a",
        "in/a",
        "/in/../a",
        "/in/./a",
        "/in/a/.",
        "/in/a/..",
        "/in//a",
        "/in/a/",
        "/in/a\0b"
      })
  void holdsOnlyCanonicalPathsBelowItsRoot(String path) {
    assertThat(Location.parseSource("seaweedfs://filer/in").contains(path)).isFalse();
  }

  @Test
  void worksAtTheTopOfAStore() {
    Location top = Location.parseSource("seaweedfs://filer/");

    assertThat(top.contains("/")).isFalse();
    assertThat(top.contains("/a/..b")).isTrue();
    assertThat(top.relative("/a/..b")).isEqualTo("a/..b");
  }

  @Test
  void takesNoticesOfAnyFilerButNotOfAFolder(@TempDir Path temp) {
    Location filer = Location.parseSource("seaweedfs://filer/in");
    Location folder = Location.parseSource(temp.toString());

    assertThat(filer.isSameKindAs("seaweedfs://other-name:8888")).isTrue();
    assertThat(filer.isSameKindAs(folder.store())).isFalse();
    assertThat(folder.isSameKindAs(filer.store())).isFalse();
    assertThat(folder.isSameKindAs("file")).isTrue();
  }

  @Test
  void everySpellingOfALocalFolderIsTheSameLocationAndSource(@TempDir Path temporary)
      throws IOException {
    Path folder = Files.createDirectory(temporary.toRealPath().resolve("a b"));
    Path link = Files.createSymbolicLink(temporary.resolve("link"), folder);

    assertThat(
            List.of(
                folder + "/",
                "file:" + folder,
                "file://" + folder,
                folder + "/../a b",
                link.toString()))
        .allSatisfy(
            text -> assertThat(Location.parse("TABLE", text).path()).isEqualTo(folder.toString()))
        .allSatisfy(
            text -> assertThat(Location.parseSource(text).path()).isEqualTo(folder.toString()));
  }

  @Test
  void aBucketMayBeAFolderOfAFilerAndNeverOfALocalSource(@TempDir Path folder) {
    Location table = Location.parse("TABLE", "s3a://landing/tables/orders/");

    assertThat(table.possiblePathIn(Location.parseSource("seaweedfs://filer/buckets/landing")))
        .contains("/buckets/landing/tables/orders");
    assertThat(table.possiblePathIn(Location.parseSource(folder.toString()))).isEmpty();
  }
}
