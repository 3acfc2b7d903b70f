package io.kelpline.cli.find;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.store.Location;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SoughtTest {
  private static final Location SOURCE =
      Location.parseSource("seaweedfs://filer:8888/buckets/lake/in");
  private static final String PATH = "/buckets/lake/in/x/a b+c.csv";

  @ParameterizedTest
  @ValueSource(
      strings = {
        PATH,
        "x/a b+c.csv",
        "./x/a b+c.csv",
        "x//a b+c.csv",
        "x/y/../a b+c.csv",
        " x/a b+c.csv\u00a0\n",
        "\"x/a b+c.csv\"",
        "in/x/a b+c.csv",
        "lake/in/x/a b+c.csv",
        "seaweedfs://other-name/buckets/lake/in/x/a b+c.csv",
        "http://filer:8888/buckets/lake/in/x/a%20b+c.csv?op=append",
        "HTTPS://s3.example:8333/lake/in/x/a%20b%2Bc.csv?X-Amz-Expires=60",
        "https://lake.s3.example/in/x/a%20b%2Bc.csv",
        "s3://lake/in/x/a b+c.csv"
      })
  void everySpellingMeansThePath(String typed) {
    var sought = new Sought(typed, SOURCE);

    assertThat(sought.paths()).contains(PATH);
    assertThat(sought.matches(PATH)).isTrue();
  }

  @Test
  void aNameMayReallyEndInASpace() {
    assertThat(new Sought("a.csv ", SOURCE).paths())
        .containsExactly(SOURCE.prefix() + "a.csv ", SOURCE.prefix() + "a.csv");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lake", "in", "in/", "/buckets/lake", "../out/a b+c.csv", "http://h/%zz"})
  void noPartOfSourceItselfMatches(String typed) {
    assertThat(new Sought(typed, SOURCE).matches(PATH)).isFalse();
  }

  @Test
  void aGlobStaysAsItIsAndAnotherSpellingNamesOneFile() {
    assertThat(new Sought("x/*.csv", SOURCE).asGlob(any -> true)).isEqualTo("x/*.csv");
    assertThat(new Sought("./*.csv", SOURCE).asGlob(any -> false)).isEqualTo("./*.csv");
    assertThat(new Sought("./[1].csv", SOURCE).asGlob(any -> true))
        .isEqualTo(SOURCE.prefix() + "\\[1].csv");
  }
}
