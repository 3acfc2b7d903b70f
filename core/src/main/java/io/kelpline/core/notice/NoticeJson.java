package io.kelpline.core.notice;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.StoredFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Notices as JSON. Unknown fields are ignored, so adding one needs no new format version. */
public final class NoticeJson {
  public static final int FORMAT = 1;

  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final long LAST_MILLI_OF_9999 = 253_402_300_799_999L;

  private NoticeJson() {}

  public static byte[] write(Notice notice) {
    var bytes = new ByteArrayOutputStream(384);
    try (JsonGenerator json = JSON.getFactory().createGenerator(bytes)) {
      json.writeStartObject();
      json.writeNumberField("format", FORMAT);
      if (notice instanceof Notice.File file) {
        writeSubject(json, "file", notice);
        writeFile(json, file);
      } else if (notice instanceof Notice.Deleted deleted) {
        writeSubject(json, "deleted", notice);
        json.writeNumberField("publishedAt", deleted.publishedAt().toEpochMilli());
      } else if (notice instanceof Notice.Gap gap) {
        writeSubject(json, "gap", notice);
        json.writeNumberField("from", inRange(gap.from()));
        json.writeNumberField("to", inRange(gap.to()));
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void writeSubject(JsonGenerator json, String type, Notice notice)
      throws IOException {
    json.writeStringField("type", type);
    json.writeStringField("store", notice.store());
    json.writeStringField("path", notice.path());
  }

  private static void writeFile(JsonGenerator json, Notice.File notice) throws IOException {
    StoredFile file = notice.file();
    json.writeNumberField("size", file.size());
    json.writeStringField("version", file.version());
    json.writeStringField("origin", file.origin());
    if (file.md5() != null) {
      json.writeStringField("md5", file.md5());
    }
    if (file.versionId() != null) {
      json.writeStringField("versionId", file.versionId());
    }
    if (file.createdAt() != null) {
      json.writeNumberField("createdAt", inRange(file.createdAt()));
    }
    json.writeNumberField("modifiedAt", inRange(file.modifiedAt()));
    json.writeNumberField("completedAt", inRange(file.changedAt()));
    json.writeNumberField("publishedAt", notice.publishedAt().toEpochMilli());
    json.writeStringField("foundBy", notice.foundBy() == Notice.FoundBy.SCAN ? "scan" : "event");
    if (notice.growing()) {
      json.writeBooleanField("growing", true);
    }
  }

  // A writer can set any time at all, and its file must load all the same.
  private static long inRange(Instant time) {
    if (time.isAfter(Instant.ofEpochMilli(LAST_MILLI_OF_9999))) {
      return LAST_MILLI_OF_9999;
    }
    return time.isBefore(Instant.EPOCH) ? 0 : time.toEpochMilli();
  }

  /** Reads a message's value, which Kafka allows to be null. */
  public static Notice read(byte @Nullable [] bytes) throws MalformedNoticeException {
    if (bytes == null) {
      throw new MalformedNoticeException("it has no value");
    }
    JsonNode json;
    try {
      json = JSON.readTree(bytes);
    } catch (IOException e) {
      throw new MalformedNoticeException("it is not JSON");
    }
    long format = number(json, "format");
    if (format != FORMAT) {
      throw new MalformedNoticeException(
          "it has format %d and this release reads %d: upgrade Kelpline".formatted(format, FORMAT));
    }
    String store = text(json, "store");
    String path = text(json, "path");
    return switch (text(json, "type")) {
      case "file" -> readFile(json, store, path);
      case "deleted" -> new Notice.Deleted(store, path, time(json, "publishedAt"));
      case "gap" -> new Notice.Gap(store, path, time(json, "from"), time(json, "to"));
      default -> throw new MalformedNoticeException("its type is not file, deleted or gap");
    };
  }

  private static Notice.File readFile(JsonNode json, String store, String path)
      throws MalformedNoticeException {
    var file =
        new StoredFile(
            path,
            number(json, "size"),
            fingerprint(json, "version"),
            fingerprint(json, "origin"),
            json.path("md5").textValue(),
            json.has("createdAt") ? time(json, "createdAt") : null,
            time(json, "modifiedAt"),
            time(json, "completedAt"),
            StoredFile.Completeness.PROVEN,
            json.path("versionId").textValue(),
            /* isRevised= */ false);
    return new Notice.File(
        store,
        file,
        text(json, "foundBy").equals("scan") ? Notice.FoundBy.SCAN : Notice.FoundBy.EVENT,
        json.path("growing").asBoolean(),
        time(json, "publishedAt"));
  }

  private static String text(JsonNode json, String field) throws MalformedNoticeException {
    String text = json.path(field).textValue();
    if (text == null) {
      throw new MalformedNoticeException("'%s' is missing or not text".formatted(field));
    }
    return text;
  }

  private static String fingerprint(JsonNode json, String field) throws MalformedNoticeException {
    String text = text(json, field);
    if (!Fingerprint.isValid(text)) {
      throw new MalformedNoticeException("'%s' is not 16 hex digits".formatted(field));
    }
    return text;
  }

  private static long number(JsonNode json, String field) throws MalformedNoticeException {
    JsonNode number = json.path(field);
    if (!number.isIntegralNumber() || !number.canConvertToLong() || number.longValue() < 0) {
      throw new MalformedNoticeException("'%s' is missing or not a whole number".formatted(field));
    }
    return number.longValue();
  }

  private static Instant time(JsonNode json, String field) throws MalformedNoticeException {
    return Instant.ofEpochMilli(Math.min(number(json, field), LAST_MILLI_OF_9999));
  }
}
