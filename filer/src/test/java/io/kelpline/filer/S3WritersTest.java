package io.kelpline.filer;

import static io.kelpline.core.store.StoredFile.Completeness.PROVEN;
import static io.kelpline.core.store.StoredFile.Completeness.UNKNOWN;
import static io.kelpline.testkit.FileStoreContract.bytes;
import static io.kelpline.testkit.FileStoreContract.list;
import static io.kelpline.testkit.FileStoreContract.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.KelplineException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.UnreadableFileException;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.RecordedWatch;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;
import software.amazon.awssdk.services.s3.model.Tag;

@NeedsSeaweedFs
class S3WritersTest {
  private final SeaweedServer server = SharedSeaweed.get();
  private final String bucket = "b" + UUID.randomUUID();
  private final LandingZone zone = LandingZone.filer(server, "/buckets/" + bucket);
  private final FilerStore store = new FilerStore(zone.source(), Options.defaults());
  private final S3Client s3 =
      S3Client.builder()
          .endpointOverride(URI.create("http://" + SeaweedServer.HOST + ":" + server.s3Port()))
          .credentialsProvider(
              StaticCredentialsProvider.create(
                  AwsBasicCredentials.create(
                      SeaweedServer.S3_ACCESS_KEY, SeaweedServer.S3_SECRET_KEY)))
          .region(Region.US_EAST_1)
          .forcePathStyle(true)
          .build();
  private RecordedWatch watch;

  @BeforeEach
  void createBucket() {
    s3.createBucket(request -> request.bucket(bucket));
    watch = RecordedWatch.of(store);
  }

  @AfterEach
  void close() {
    watch.close();
    store.close();
    s3.close();
  }

  @Test
  void aPutIsCompleteAndItsCopyIsANewFile() throws IOException {
    put("a.csv", "one");
    copy("a.csv", "b.csv");

    StoredFile original = proven("a.csv", 3);
    StoredFile copy = proven("b.csv", 3);
    assertThat(copy.origin()).isNotEqualTo(original.origin());
    assertThat(text(store, copy)).isEqualTo("one");
  }

  @Test
  void aCopyOfAnAppendedFileIsComplete() throws IOException {
    zone.append("log", "one");
    zone.append("log", "two");
    copy("log", "copy");

    assertThat(text(store, proven("copy", 6))).isEqualTo("onetwo");
  }

  @Test
  void aTagIsNoNewVersion() throws IOException {
    put("a.csv", "one");
    StoredFile before = proven("a.csv", 3);
    Tag tag = Tag.builder().key("k").value("v").build();
    s3.putObjectTagging(request -> request.bucket(bucket).key("a.csv").tagging(t -> t.tagSet(tag)));

    assertThat(store.stat(before.path()).orElseThrow().version()).isEqualTo(before.version());
  }

  @Test
  void aMultipartUploadIsOneFileAtItsEndAndAnAbortedOneIsNone() throws IOException {
    byte[] content = new byte[(9 << 20) + 100];
    new Random(1).nextBytes(content);
    String aborted = begin("aborted");
    var unused = part("aborted", aborted, 1, new byte[10]);
    String upload = begin("big");
    List<CompletedPart> parts = new ArrayList<>();
    parts.add(part("big", upload, 1, Arrays.copyOf(content, 9 << 20)));
    parts.add(part("big", upload, 2, Arrays.copyOfRange(content, 9 << 20, content.length)));
    assertThat(list(store, zone.source().path())).isEmpty();

    s3.abortMultipartUpload(request -> request.bucket(bucket).key("aborted").uploadId(aborted));
    s3.completeMultipartUpload(
        request ->
            request
                .bucket(bucket)
                .key("big")
                .uploadId(upload)
                .multipartUpload(m -> m.parts(parts)));

    StoredFile file = proven("big", content.length);
    assertThat(watch.events()).hasSize(2);
    assertThat(Arrays.mismatch(bytes(store, file), content)).isEqualTo(-1);
    copy("big", "copy");
    proven("copy", content.length);
    zone.append("big", "more");
    assertThat(watch.awaitFile(file.path(), content.length + 4L).completeness()).isEqualTo(UNKNOWN);
  }

  @Test
  void aVersionedObjectIsItsLatestVersionUnderItsKey() throws IOException {
    put("day/a.csv", "0");
    StoredFile unversioned = proven("day/a.csv", 1);
    versioning(BucketVersioningStatus.ENABLED);

    put("day/a.csv", "11");
    StoredFile first = proven("day/a.csv", 2);
    assertThat(text(store, first)).isEqualTo("11");
    String secondId = put("day/a.csv", "222");
    assertThat(text(store, proven("day/a.csv", 3))).isEqualTo("222");
    assertThat(store.versions(first.path(), Instant.MIN))
        .extracting(kept -> text(store, kept))
        .containsExactly("0", "11", "222");

    s3.deleteObject(request -> request.bucket(bucket).key("day/a.csv").versionId(secondId));
    assertThat(store.stat(first.path()).orElseThrow().version()).isEqualTo(first.version());
    assertThatThrownBy(() -> store.delete(first))
        .isInstanceOf(KelplineException.class)
        .hasMessageContaining("versioned bucket");

    s3.deleteObject(request -> request.bucket(bucket).key("day/a.csv"));
    watch.awaitRemoval(first.path());
    assertThat(store.stat(first.path())).isEmpty();
    assertThat(list(store, zone.path("day"))).isEmpty();
    assertThat(store.versions(first.path(), Instant.MIN)).isEmpty();
    assertThatThrownBy(() -> text(store, first)).isInstanceOf(VersionGoneException.class);
    assertThat(watch.changes()).extracting(StoredFile::path).containsOnly(unversioned.path());

    versioning(BucketVersioningStatus.SUSPENDED);
    put("day/a.csv", "4444");
    assertThat(text(store, watch.awaitFile(first.path(), 4))).isEqualTo("4444");
    assertThat(list(store, first.path() + ".versions")).isEmpty();
  }

  @Test
  void aFolderThatIsOnlyNamedLikeVersionsIsAFolder() throws IOException {
    put("schema.versions/v_1", "one");

    proven("schema.versions/v_1", 3);
    assertThat(list(store, zone.source().path()))
        .containsExactly(new Entry.Folder(zone.path("schema.versions")));
  }

  @Test
  void ciphertextIsNeverRead() {
    s3.putObject(
        request ->
            request.bucket(bucket).key("a.csv").serverSideEncryption(ServerSideEncryption.AES256),
        RequestBody.fromString("secret"));

    StoredFile file = watch.awaitFile(zone.path("a.csv"), 6);
    assertThatThrownBy(() -> text(store, file))
        .isInstanceOf(UnreadableFileException.class)
        .hasMessageContaining("server-side encryption");
  }

  @Test
  void aMoveOutOfTheBucketIsRefusedWithTheWayOut() throws IOException {
    put("a.csv", "one");
    StoredFile file = proven("a.csv", 3);

    assertThatThrownBy(() -> store.move(file, "/archive/a.csv"))
        .isInstanceOf(KelplineException.class)
        .hasMessageContaining("same bucket");
  }

  private StoredFile proven(String key, long size) throws IOException {
    return Sightings.agreeOn(PROVEN, store, watch, zone.path(key), size);
  }

  private String put(String key, String content) {
    return s3.putObject(request -> request.bucket(bucket).key(key), RequestBody.fromString(content))
        .versionId();
  }

  private void copy(String from, String to) {
    s3.copyObject(
        request ->
            request
                .sourceBucket(bucket)
                .sourceKey(from)
                .destinationBucket(bucket)
                .destinationKey(to));
  }

  private void versioning(BucketVersioningStatus status) {
    s3.putBucketVersioning(
        request -> request.bucket(bucket).versioningConfiguration(v -> v.status(status)));
  }

  private String begin(String key) {
    return s3.createMultipartUpload(request -> request.bucket(bucket).key(key)).uploadId();
  }

  private CompletedPart part(String key, String upload, int number, byte[] content) {
    String etag =
        s3.uploadPart(
                request -> request.bucket(bucket).key(key).uploadId(upload).partNumber(number),
                RequestBody.fromBytes(content))
            .eTag();
    return CompletedPart.builder().partNumber(number).eTag(etag).build();
  }
}
