package io.kelpline.core.notice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.store.StoredFile;
import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The literals are what topics already hold: every later release must read them. */
class NoticeJsonTest {
  private static final String FILE =
      """
      {"format":1,"type":"file","store":"seaweedfs://filer:8888","path":"/in/é \\"a\\".csv",\
      "size":12,"version":"00000000000000ff","origin":"0123456789abcdef",\
      "md5":"d41d8cd98f00b204e9800998ecf8427e","modifiedAt":1000,"completedAt":2000,\
      "publishedAt":3000,"foundBy":"event"}""";

  @Test
  void pinsAFile() throws Exception {
    StoredFile file = file("/in/é \"a\".csv", "d41d8cd98f00b204e9800998ecf8427e", at(1000));
    assertPinned(
        new Notice.File("seaweedfs://filer:8888", file, Notice.FoundBy.EVENT, false, at(3000)),
        FILE);
  }

  @Test
  void pinsAGrowingFileFromAScan() throws Exception {
    assertPinned(
        new Notice.File("file", file("/in/a", null, at(1000)), Notice.FoundBy.SCAN, true, at(3000)),
        """
        {"format":1,"type":"file","store":"file","path":"/in/a","size":12,\
        "version":"00000000000000ff","origin":"0123456789abcdef","modifiedAt":1000,\
        "completedAt":2000,"publishedAt":3000,"foundBy":"scan","growing":true}""");
  }

  @Test
  void carriesTheTimeThatTellsAReusedOriginApart() throws Exception {
    String json = FILE.replace("\"modifiedAt\"", "\"createdAt\":500,\"modifiedAt\"");
    var notice = (Notice.File) read(json);

    assertPinned(notice, json);
    assertThat(notice.file().mayHaveHad("0123456789abcdef", at(500))).isTrue();
    assertThat(notice.file().mayHaveHad("0123456789abcdef", at(499))).isFalse();
  }

  @Test
  void pinsADeletionAndAGap() throws Exception {
    assertPinned(
        new Notice.Deleted("file", "/in/a", at(5)),
        """
        {"format":1,"type":"deleted","store":"file","path":"/in/a","publishedAt":5}""");
    assertPinned(
        new Notice.Gap("file", "/in", at(0), at(7)),
        """
        {"format":1,"type":"gap","store":"file","path":"/in","from":0,"to":7}""");
  }

  @Test
  void ignoresFieldsThatALaterReleaseAdds() throws Exception {
    assertThat(read(FILE.replace("\"size\"", "\"owner\":{\"id\":[1]},\"size\"")))
        .isEqualTo(read(FILE));
  }

  @Test
  void carriesAnyTimeThatAWriterOrStoreReports() throws Exception {
    Instant last = Instant.parse("9999-12-31T23:59:59.999Z");
    assertThat(roundTrip(fileModifiedAt(Instant.MIN))).isEqualTo(fileModifiedAt(Instant.EPOCH));
    assertThat(roundTrip(fileModifiedAt(Instant.MAX))).isEqualTo(fileModifiedAt(last));
    assertThat(roundTrip(new Notice.Gap("file", "/in", at(-1), Instant.MAX)))
        .isEqualTo(new Notice.Gap("file", "/in", Instant.EPOCH, last));
  }

  @Property(seed = "1", tries = 200)
  void carriesAnyName(@ForAll String name) throws Exception {
    var notice = new Notice.Deleted("file", "/in/\n😀" + name, at(1));
    assertThat(roundTrip(notice)).isEqualTo(notice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "format":1|"format":2|upgrade Kelpline
          "type":"file"|"type":"folder"|its type
          "size":12|"size":-1|size
          "size":12|"size":1.5|size
          "size":12|"size":99999999999999999999|size
          00000000000000ff|00000000000000FF|version
          0123456789abcdef|0123|origin
          "store"|"shop"|store
          "completedAt":2000|"completedAt":"noon"|completedAt
          """)
  void namesTheFieldThatIsWrong(String good, String bad, String named) {
    assertThatThrownBy(() -> read(FILE.replace(good, bad)))
        .isInstanceOf(MalformedNoticeException.class)
        .hasMessageContaining(named);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "7", "{", "plain text", FILE + FILE})
  void refusesWhatIsNotOneNotice(String text) {
    assertThatThrownBy(() -> read(text)).isInstanceOf(MalformedNoticeException.class);
  }

  @Test
  void refusesATombstoneAndEndlessNesting() {
    assertThatThrownBy(() -> NoticeJson.read(null)).isInstanceOf(MalformedNoticeException.class);
    assertThatThrownBy(() -> read("[".repeat(100_000)))
        .isInstanceOf(MalformedNoticeException.class);
  }

  private static void assertPinned(Notice notice, String json) throws Exception {
    assertThat(new String(NoticeJson.write(notice), UTF_8)).isEqualTo(json);
    assertThat(read(json)).isEqualTo(notice);
  }

  private static Notice roundTrip(Notice notice) throws Exception {
    return NoticeJson.read(NoticeJson.write(notice));
  }

  private static Notice read(String json) throws MalformedNoticeException {
    return NoticeJson.read(json.getBytes(UTF_8));
  }

  private static Notice fileModifiedAt(Instant time) {
    return new Notice.File("file", file("/in/a", null, time), Notice.FoundBy.SCAN, false, at(1));
  }

  private static StoredFile file(String path, String md5, Instant modifiedAt) {
    return new StoredFile(
        path,
        12,
        "00000000000000ff",
        "0123456789abcdef",
        md5,
        null,
        modifiedAt,
        at(2000),
        StoredFile.Completeness.PROVEN);
  }

  private static Instant at(long millis) {
    return Instant.ofEpochMilli(millis);
  }
}
