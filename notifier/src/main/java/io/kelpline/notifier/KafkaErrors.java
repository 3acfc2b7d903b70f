package io.kelpline.notifier;

import com.google.common.base.Throwables;
import io.kelpline.core.Dependency;
import io.kelpline.core.DownException;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import javax.security.auth.login.LoginException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Sorts the failures of Kafka's clients into outages, and faults that a person must fix. */
final class KafkaErrors {
  private KafkaErrors() {}

  /** Returns the outage behind a failed request, or throws if trying again would not help. */
  static IOException ofRequest(Topic topic, Exception failure) {
    String kafka = "Kafka at " + topic.bootstrapServers();
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof InterruptedException || cause instanceof InterruptException) {
        throw stopped();
      }
      if (cause instanceof AuthenticationException) {
        throw new KelplineException(
            "Cannot authenticate with %s: %s. Check the kafka.sasl.* and kafka.ssl.* options."
                .formatted(kafka, Outages.describe(Throwables.getRootCause(cause))));
      }
      if (cause instanceof GroupAuthorizationException) {
        throw new KelplineException(
            "%s denies access to the notifier's cursor: grant Read on groups that start with %s."
                .formatted(kafka, CursorStore.GROUP_PREFIX));
      }
      if (cause instanceof AuthorizationException) {
        throw new KelplineException(
            ("%s denies access to topic %s: grant Describe, Read and Write on it, and either"
                    + " create it or grant Create.")
                .formatted(kafka, topic.name()));
      }
      if (cause instanceof PolicyViolationException
          || cause instanceof InvalidTopicException
          || cause instanceof RecordTooLargeException
          || cause instanceof UnsupportedVersionException) {
        throw new KelplineException(
            "%s refuses topic %s: %s. Create or configure the topic yourself, or name another."
                .formatted(kafka, topic.name(), Outages.describe(cause)));
      }
      if (cause instanceof TimeoutException
          || cause instanceof org.apache.kafka.common.errors.TimeoutException) {
        return new DownException(
            Dependency.KAFKA,
            kafka + " does not answer; check the address and kafka.security.protocol",
            failure);
      }
    }
    return new IOException(
        kafka + " reports: " + Outages.describe(Throwables.getRootCause(failure)), failure);
  }

  /** As {@link #ofRequest}, for a client that could not be built. */
  static IOException ofSettings(Topic topic, KafkaException failure) {
    List<Throwable> chain = Throwables.getCausalChain(failure);
    Throwable root = chain.get(chain.size() - 1);
    // Kafka gives this no type of its own. A name may well resolve a moment later.
    if (root instanceof ConfigException && Outages.describe(root).startsWith("No resolvable")) {
      return new DownException(
          Dependency.KAFKA,
          "the host of Kafka at %s is unknown; check the address"
              .formatted(topic.bootstrapServers()),
          null);
    }
    // The JAAS parser quotes the word that it stumbles on, which can be the password.
    if (chain.stream().anyMatch(KafkaErrors::comesFromJaasParser)) {
      throw new UsageException(
          "Option kafka.sasl.jaas.config must be like: org.apache.kafka.common.security.plain"
              + ".PlainLoginModule required username=\"NAME\" password=\"SECRET\";");
    }
    Throwable deepestOfKafka =
        chain.stream().filter(KafkaException.class::isInstance).reduce(failure, (a, b) -> b);
    String problem = Outages.describe(deepestOfKafka);
    throw new UsageException(
        "Check --kafka and the kafka.* options: %s."
            .formatted(
                root instanceof KafkaException
                    ? problem
                    : problem + ": " + Outages.describe(root)));
  }

  /** For a thread that was interrupted. Its flag stays set. */
  static CancellationException stopped() {
    Thread.currentThread().interrupt();
    return new CancellationException("Stopped while waiting for Kafka");
  }

  private static boolean comesFromJaasParser(Throwable failure) {
    return (failure instanceof LoginException login
            && String.valueOf(login.getMessage()).startsWith("No LoginModule found"))
        || Arrays.stream(failure.getStackTrace())
            .anyMatch(frame -> frame.getClassName().endsWith(".JaasContext"));
  }
}
