package io.kelpline.cli.command;

import io.kelpline.cli.process.Signals;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Options;
import io.kelpline.engine.commit.StoredOptions;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.operate.Request;
import io.kelpline.ingest.RequestFollower;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/** A command that leaves a request in the checkpoint, for the table's driver to carry out. */
abstract class RequestCommand extends TableCommand {
  static TableSink sink(TableCopy copy, Options options) {
    return Tables.open(copy.table(), options, HadoopSettings.of(options));
  }

  /** Refuses a request that the table's properties or keys rule out. */
  static void requireAllowed(Request request, TableCopy copy, Options options) {
    request.requireAllowed(sink(copy, options), copy.version().layout());
  }

  /**
   * Leaves the request and waits until it is done, by the pipeline or by this process.
   *
   * @return false if it was only left, which has been said
   */
  boolean carryOut(Request request, TableCopy copy, Options options, ScratchFolder scratch)
      throws IOException, InterruptedException {
    // What the pipeline last ran with, which may be more than a file says.
    Optional<Map<String, String>> pipelines =
        StoredOptions.read(copy.storage())
            .or(() -> config.fileOptions(chosen().pipeline()).map(StoredOptions::partOf));
    if (pipelines.isEmpty()) {
      request.submit(copy.storage());
      err()
          .println(
              "Not done yet: the checkpoint does not remember the pipeline's options, so the request waits for the next run.");
      return false;
    }
    var follower =
        new RequestFollower(
            pipeline(copy, RequestOptions.ofStandIn(pipelines.get(), options)),
            copy.storage(),
            scratch,
            Signals.stopRequested());
    follower.await(request.submit(copy.storage()));
    return true;
  }
}
