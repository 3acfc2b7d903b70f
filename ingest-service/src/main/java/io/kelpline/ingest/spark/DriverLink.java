package io.kelpline.ingest.spark;

import static com.google.common.base.Preconditions.checkState;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.api.plugin.SparkPlugin;
import org.jspecify.annotations.Nullable;

/**
 * Lets a task call an object on the driver while it runs. It must be among a session's {@code
 * spark.plugins}.
 */
public final class DriverLink implements SparkPlugin {
  private static final Map<UUID, UnaryOperator<Serializable>> RECEIVERS = new ConcurrentHashMap<>();
  private static volatile @Nullable PluginContext executor;

  private record Call(UUID receiver, Serializable message) implements Serializable {}

  /** The driver's end. Calls that come after it is closed get no answer. */
  public record Address(UUID id) implements Serializable, AutoCloseable {
    /** For a task. Empty if nobody listens any more. */
    public Optional<Object> ask(Serializable message) throws Exception {
      PluginContext context = executor;
      checkState(context != null, "spark.plugins lacks %s", DriverLink.class.getName());
      return Optional.ofNullable(context.ask(new Call(id, message)));
    }

    @Override
    public void close() {
      RECEIVERS.remove(id);
    }
  }

  /** For the driver. One thread serves all receivers, so none may block. */
  public static Address listen(UnaryOperator<Serializable> receiver) {
    var address = new Address(UUID.randomUUID());
    RECEIVERS.put(address.id, receiver);
    return address;
  }

  @Override
  public DriverPlugin driverPlugin() {
    return new DriverPlugin() {
      @Override
      public @Nullable Object receive(Object message) {
        var call = (Call) message;
        UnaryOperator<Serializable> receiver = RECEIVERS.get(call.receiver);
        return receiver == null ? null : receiver.apply(call.message);
      }
    };
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {
      @Override
      public void init(PluginContext context, Map<String, String> extraConf) {
        findDriver(context);
        executor = context;
      }
    };
  }

  /**
   * Spark looks the driver up at an executor's first call, and keeps a failure for good. So that
   * call is not left to a task, which may be interrupted. An executor that fails here is replaced.
   */
  private static void findDriver(PluginContext context) {
    try {
      context.ask(new Call(UUID.randomUUID(), "for nobody"));
    } catch (Exception e) {
      throw new IllegalStateException("This executor cannot reach its driver", e);
    }
  }
}
