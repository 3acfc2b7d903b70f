package io.kelpline.filer;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import io.kelpline.filer.wire.Wire;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ContentIdentityTest {
  private static final Wire.Chunk FIRST = chunk(0, 5, 0x01);
  private static final Wire.Chunk SECOND = chunk(5, 3, 0x1a2);

  @Test
  void versionsAndOriginsNeverChange() {
    StoredFile chunked = file(node(FIRST, SECOND));
    StoredFile inline = file(node().setInlineContent(ByteString.copyFromUtf8("abc")));

    assertThat(chunked.version()).isEqualTo("b0cd34a770c282c4");
    assertThat(chunked.origin()).isEqualTo("2aecc384ad26c1e3");
    assertThat(inline.version()).isEqualTo("61640f976303c34c");
    assertThat(inline.origin()).isEqualTo("283ed35a470c2849");
    assertThat(file(remote("tag")).version()).isEqualTo("e370b3c7bf55779f");
  }

  @Test
  void theVolumeTheOrderOfChunksAndTheFormOfTheirIdsDoNotCount() {
    Wire.Chunk asText = SECOND.toBuilder().clearId().setIdText("7,01a2f37037d6").build();
    Wire.Chunk withStep = FIRST.toBuilder().clearId().setIdText("9,00f37037d6_1").build();

    assertThat(file(node(asText, withStep))).isEqualTo(file(node(FIRST, SECOND)));
  }

  @Test
  void aMirroredObjectKeepsItsVersionWhenItIsCachedButNotWhenItIsWritten() {
    StoredFile uncached = file(remote("tag"));
    StoredFile cached = file(remote("tag").addChunks(FIRST.toBuilder().setWrittenNs(99)));
    StoredFile written = file(remote("tag").addChunks(FIRST.toBuilder().setWrittenNs(101)));

    assertThat(uncached.completeness()).isEqualTo(Completeness.PROVEN);
    assertThat(cached.version()).isEqualTo(uncached.version());
    assertThat(written.version()).isNotEqualTo(uncached.version());
    assertThat(file(remote("other")).version()).isNotEqualTo(uncached.version());
  }

  @Test
  void aSizeBeyondTheChunksIsPartial() {
    Wire.Node.Builder node = node(FIRST).setAttributes(Wire.Attributes.newBuilder().setSize(6));

    assertThat(file(node).completeness()).isEqualTo(Completeness.PARTIAL);
  }

  @Test
  void anMd5ProvesNothingOnceAMountHasTruncatedOrCutTheFile() {
    Wire.Attributes.Builder stale =
        Wire.Attributes.newBuilder().setMd5(Writers.md5(ByteString.copyFromUtf8("old")));
    int mountChunk = 2 << 20;

    assertThat(file(node().setAttributes(stale)).completeness()).isEqualTo(Completeness.UNKNOWN);
    assertThat(
            file(node(chunk(0, mountChunk, 1), chunk(mountChunk, 9, 2)).setAttributes(stale))
                .completeness())
        .isEqualTo(Completeness.UNKNOWN);
  }

  @Test
  void aMarkerIsNoOlderThanTheFilesOfItsSecondAndAWritersMtimeIsNoChange() {
    Wire.Attributes.Builder times = Wire.Attributes.newBuilder().setCreatedSeconds(10);
    StoredFile marker = file(node().setAttributes(times));
    StoredFile data =
        file(
            node(FIRST.toBuilder().setWrittenNs(10_999_500_000L).build())
                .setAttributes(times.setModifiedSeconds(Long.MAX_VALUE)));

    assertThat(data.changedAt()).isEqualTo(Instant.ofEpochSecond(10, 999_500_000));
    assertThat(marker.changedAt()).isAfter(data.changedAt());
  }

  @Test
  void onlyChunksThatLeaveTheOldBytesAloneProveAPrefix() {
    Wire.Node.Builder old = node(FIRST);

    assertThat(startsWith(node(FIRST), old)).isTrue();
    assertThat(startsWith(node(SECOND, FIRST), old)).isTrue();
    assertThat(startsWith(node(FIRST, chunk(9, 1, 7)), old)).as("a hole after it").isTrue();
    assertThat(startsWith(node(FIRST, SECOND), node())).as("empty before").isTrue();
    assertThat(startsWith(node(FIRST, chunk(4, 4, 7)), old)).as("across its end").isFalse();
    assertThat(startsWith(node(FIRST, SECOND, chunk(1, 1, 7)), old)).as("inside").isFalse();
    assertThat(startsWith(node(chunk(0, 4, 1), SECOND), old)).as("cut, then grown").isFalse();
    assertThat(startsWith(node(chunk(0, 5, 7), SECOND), old)).as("replaced").isFalse();
    assertThat(startsWith(old, node(FIRST, SECOND))).as("shrunk").isFalse();
  }

  @Test
  void aFilledHoleANewManifestAndAMirroredObjectProveNoPrefix() {
    Wire.Chunk manifest = chunk(0, 8, 9).toBuilder().setIsManifest(true).build();
    Wire.Chunk third = chunk(8, 1, 3);

    assertThat(startsWith(node(SECOND, third), node(SECOND))).isTrue();
    assertThat(startsWith(node(FIRST, SECOND, third), node(SECOND))).isFalse();
    assertThat(startsWith(node(manifest, third), node(manifest))).isTrue();
    assertThat(startsWith(node(manifest, third), node(FIRST, SECOND))).isFalse();
    assertThat(startsWith(remote("tag").addChunks(FIRST).addChunks(SECOND), node(FIRST))).isFalse();
  }

  @Test
  void inlineContentProvesAPrefixByItsBytes() {
    assertThat(startsWith(inline("abc"), inline("ab"))).isTrue();
    assertThat(startsWith(inline("xbc"), inline("ab"))).isFalse();
    assertThat(startsWith(inline("ab").addChunks(chunk(2, 1, 1)), inline("ab"))).isFalse();
  }

  private static boolean startsWith(Wire.Node.Builder now, Wire.Node.Builder before) {
    return new ContentIdentity(new FilerEntry("/in/a", now.build()))
        .startsWith(file(before).size(), file(before).version());
  }

  private static Wire.Node.Builder inline(String text) {
    return node().setInlineContent(ByteString.copyFromUtf8(text));
  }

  private static Wire.Node.Builder remote(String etag) {
    return node()
        .setAttributes(Wire.Attributes.newBuilder().setSize(5))
        .setRemote(Wire.RemoteObject.newBuilder().setEtag(etag).setSyncedNs(100));
  }

  private static Wire.Node.Builder node(Wire.Chunk... chunks) {
    return Wire.Node.newBuilder().addAllChunks(List.of(chunks));
  }

  private static Wire.Chunk chunk(long offset, long size, long key) {
    return Wire.Chunk.newBuilder()
        .setOffset(offset)
        .setSize(size)
        .setId(Wire.ChunkId.newBuilder().setKey(key).setCookie(0xf37037d6))
        .build();
  }

  private static StoredFile file(Wire.Node.Builder node) {
    return new FilerEntry("/in/a", node.build()).asFile("/in/a");
  }
}
