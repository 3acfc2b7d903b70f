package io.kelpline.notifier;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The Kafka topic that carries notices. An {@link IOException} is an outage; refused credentials or
 * settings are a {@link io.kelpline.core.KelplineException}. Safe for many threads. It connects at
 * the first use, and stays connected until whoever made it closes it.
 */
public final class Topic implements TopicLog, AutoCloseable {
  public static final String DEFAULT_NAME = "kelpline.files";

  private static final int PATIENCE_MILLIS = 5_000;

  // The Spark source's jar has Kafka's classes under another name, and users know only the first.
  // It is put together, since that build would rename a literal too.
  private static final String STOCK_PACKAGE = String.join(".", "org", "apache", "kafka", "");
  private static final String OWN_PACKAGE =
      KafkaException.class.getPackageName().replaceFirst("common$", "");

  /**
   * What the topic holds, by partition.
   *
   * @param topicId changes when the topic is deleted and created again
   * @param latest the offset that the next notice will get
   */
  public record Extent(String topicId, Map<Integer, Long> earliest, Map<Integer, Long> latest) {}

  /** Requests to Kafka's admin API. */
  interface AdminCall<T> {
    T call(Admin admin) throws ExecutionException, InterruptedException;
  }

  private final String bootstrapServers;
  private final String name;
  private final Options options;
  private final SharedAdmin client = new SharedAdmin(this::newAdmin);

  public Topic(String bootstrapServers, String name, Options options) {
    if (!name.matches("(?!\\.\\.?$)[A-Za-z0-9._-]{1,249}")) {
      throw new UsageException(
          "Topic '%s' must be 1 to 249 letters, digits, dots, dashes or underscores."
              .formatted(name));
    }
    if (!bootstrapServers.matches("[^,]+:\\d+ *(,[^,]+:\\d+ *)*")) {
      throw new UsageException(
          "Kafka's address must be host:port, or several with commas, not '%s'."
              .formatted(bootstrapServers));
    }
    this.bootstrapServers = bootstrapServers;
    this.name = name;
    this.options = options;
  }

  public String bootstrapServers() {
    return bootstrapServers;
  }

  @Override
  public String name() {
    return name;
  }

  public Options options() {
    return options;
  }

  /** What any client of this topic needs. It can hold secrets: never log or store it. */
  public Map<String, String> clientSettings() {
    Map<String, String> settings = new TreeMap<>();
    options
        .under("kafka.")
        .forEach(
            (key, value) ->
                settings.put(
                    key.toLowerCase(Locale.ROOT), value.replace(STOCK_PACKAGE, OWN_PACKAGE)));
    settings.put("bootstrap.servers", bootstrapServers);
    return settings;
  }

  /** Creates the topic if it is missing. One that exists needs no right to create topics. */
  public void ensureExists() throws IOException {
    checkSettings();
    var unused = id();
  }

  private void checkSettings() throws IOException {
    // Each client checks only its own settings, and a user should hear of all at the start.
    try {
      Map<String, Object> settings = new HashMap<>(clientSettings());
      settings.put("key.deserializer", ByteArrayDeserializer.class);
      settings.put("value.deserializer", ByteArrayDeserializer.class);
      var unused = ConsumerConfig.configDef().parse(settings);
    } catch (KafkaException e) {
      throw KafkaErrors.ofSettings(this, e);
    }
    newProducer().close(Duration.ZERO);
  }

  /** Tries Kafka, and changes nothing. */
  public boolean exists() throws IOException {
    checkSettings();
    return administer(admin -> admin.listTopics().names().get().contains(name));
  }

  /** The least that needs a broker's answer. It takes no rights, and changes nothing. */
  public void ping() throws IOException {
    var unused = administer(admin -> admin.describeCluster().nodes().get());
  }

  /** See {@link Extent#topicId()}. A topic that is missing is created. */
  String id() throws IOException {
    return administer(this::describeOrCreate).topicId().toString();
  }

  /** The topic's identity and offsets. A topic that was deleted is created again. */
  @Override
  public Extent extent() throws IOException {
    return administer(
        admin -> {
          TopicDescription topic = describeOrCreate(admin);
          return new Extent(
              topic.topicId().toString(),
              offsets(admin, topic, OffsetSpec.earliest()),
              offsets(admin, topic, OffsetSpec.latest()));
        });
  }

  <T> T administer(AdminCall<T> call) throws IOException {
    try {
      return client.call(call);
    } catch (ExecutionException | InterruptedException e) {
      throw KafkaErrors.ofRequest(this, e);
    }
  }

  @Override
  public Reader readFrom(Map<Integer, Long> offsets) throws IOException {
    return new KafkaReader(this, offsets);
  }

  @Override
  public void close() {
    client.close();
  }

  private Admin newAdmin() throws IOException {
    Map<String, Object> settings = new HashMap<>(clientSettings());
    settings.putIfAbsent("request.timeout.ms", PATIENCE_MILLIS);
    settings.putIfAbsent("default.api.timeout.ms", settings.get("request.timeout.ms"));
    settings.putIfAbsent("retry.backoff.ms", 20);
    settings.putIfAbsent("metric.reporters", "");
    try {
      return Admin.create(settings);
    } catch (KafkaException e) {
      throw KafkaErrors.ofSettings(this, e);
    }
  }

  Producer<byte[], byte[]> newProducer() throws IOException {
    try {
      return new KafkaProducer<>(producerSettings());
    } catch (KafkaException e) {
      throw KafkaErrors.ofSettings(this, e);
    }
  }

  private Map<String, Object> producerSettings() {
    Map<String, Object> settings = new HashMap<>(clientSettings());
    Object acks = settings.put("acks", "all");
    if (acks != null && !acks.equals("all") && !acks.equals("-1")) {
      throw new UsageException("Option kafka.acks must be all: with less, Kafka can lose notices.");
    }
    settings.put("key.serializer", ByteArraySerializer.class);
    settings.put("value.serializer", ByteArraySerializer.class);
    settings.put(
        "compression.type", Option.spelling(options.get(NotifierOptions.KAFKA_COMPRESSION)));
    settings.putIfAbsent("linger.ms", 0);
    // If a new topic refuses one batch and takes the next, the first is out of sequence for good.
    settings.putIfAbsent("max.in.flight.requests.per.connection", 1);
    settings.putIfAbsent("batch.size", 128 << 10);
    settings.putIfAbsent("buffer.memory", 8 << 20);
    settings.putIfAbsent("max.block.ms", PATIENCE_MILLIS);
    settings.putIfAbsent("retry.backoff.ms", 20);
    settings.putIfAbsent("enable.metrics.push", false);
    return settings;
  }

  private TopicDescription describeOrCreate(Admin admin)
      throws ExecutionException, InterruptedException {
    for (int attempt = 0; ; attempt++) {
      try {
        return admin.describeTopics(List.of(name)).allTopicNames().get().values().iterator().next();
      } catch (ExecutionException e) {
        if (!(e.getCause() instanceof UnknownTopicOrPartitionException) || attempt == 100) {
          throw e;
        }
      }
      if (attempt == 0) {
        create(admin);
      } else {
        // Brokers learn of a new topic a moment after the controller has confirmed it.
        TimeUnit.MILLISECONDS.sleep(attempt);
      }
    }
  }

  // One partition keeps a rename's two notices in order, and carries more than one driver loads.
  private void create(Admin admin) throws ExecutionException, InterruptedException {
    try {
      admin.createTopics(List.of(new NewTopic(name, Optional.of(1), Optional.empty()))).all().get();
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
    }
  }

  private Map<Integer, Long> offsets(Admin admin, TopicDescription topic, OffsetSpec which)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    topic
        .partitions()
        .forEach(each -> request.put(new TopicPartition(name, each.partition()), which));
    Map<Integer, Long> offsets = new HashMap<>();
    admin
        .listOffsets(request)
        .all()
        .get()
        .forEach((partition, found) -> offsets.put(partition.partition(), found.offset()));
    return Map.copyOf(offsets);
  }
}
