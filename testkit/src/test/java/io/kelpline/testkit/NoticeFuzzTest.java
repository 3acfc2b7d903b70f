package io.kelpline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.core.notice.MalformedNoticeException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.notice.NoticeJson;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Any message on the topic is a notice with the values that it spells, or is malformed. */
class NoticeFuzzTest extends FuzzTarget {
  private static final Caps CAPS = Caps.ofMegabytes(1);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long LAST_TIME = 253_402_300_799_999L;

  /** A later release may add to their values, so an unknown one is taken for the default. */
  private static final Set<String> HINTS = Set.of("foundBy", "growing");

  @Override
  protected List<byte[]> seeds() {
    return List.of(
        FuzzInput.seed(
            """
            {"format":1,"type":"file","store":"file","path":"/in/é\\n\\ud83d\\ude00","size":12,\
            "version":"00000000000000ff","origin":"0123456789abcdef","createdAt":5,\
            "md5":"d41d8cd98f00b204e9800998ecf8427e","modifiedAt":253402300799999,\
            "completedAt":2000,"publishedAt":3000,"foundBy":"scan","growing":true}"""),
        FuzzInput.seed(
            """
            {"format":1,"type":"deleted","store":"file","path":"/a","publishedAt":5,"x":[1e9]}"""),
        FuzzInput.seed(
            """
            {"format":1,"type":"gap","store":"file","path":"/in","from":0,"to":7}"""));
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    byte[] message = input.rest();
    Optional<Notice> notice = CAPS.run(() -> read(message));
    if (notice.isEmpty()) {
      return Outcome.REFUSED;
    }
    byte[] written = NoticeJson.write(notice.get());
    assertThat(read(written)).isEqualTo(notice);
    JsonNode given = JSON.readTree(message);
    for (var field : JSON.readTree(written).properties()) {
      JsonNode value = field.getValue();
      if (value.isNumber() && value.longValue() == LAST_TIME) {
        assertThat(given.path(field.getKey()).longValue()).isGreaterThanOrEqualTo(LAST_TIME);
      } else if (!HINTS.contains(field.getKey())) {
        assertThat(value).as(field.getKey()).isEqualTo(given.get(field.getKey()));
      }
    }
    return Outcome.ACCEPTED;
  }

  private static Optional<Notice> read(byte[] message) {
    try {
      return Optional.of(NoticeJson.read(message));
    } catch (MalformedNoticeException refused) {
      return Optional.empty();
    }
  }
}
