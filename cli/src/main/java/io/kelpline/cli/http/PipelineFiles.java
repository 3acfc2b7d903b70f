package io.kelpline.cli.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.engine.operate.Advice;
import io.kelpline.engine.operate.History;
import io.kelpline.ingest.Pipeline;
import java.util.List;
import java.util.Optional;

/** Answers from a running job's own ledger. */
public record PipelineFiles(Pipeline pipeline, Advice advice) implements FileAnswers {
  private static final int MOST_LISTED = 100;
  private static final int RECORDS_A_REQUEST = 50_000;

  @Override
  public String source() {
    return pipeline.spec().source().toString();
  }

  @Override
  public String table() {
    return pipeline.spec().table().toString();
  }

  @Override
  public Optional<ObjectNode> unresolved() {
    return history().map(history -> new UnresolvedFiles(history, MOST_LISTED).json());
  }

  @Override
  public Optional<ObjectNode> file(String text, List<String> also) {
    return searchFor(text).map(search -> search.now(pipeline.pending(), also));
  }

  @Override
  public Optional<ObjectNode> search(String text, String after) {
    return searchFor(text).map(search -> search.inHistory(after, RECORDS_A_REQUEST));
  }

  @Override
  public Optional<ObjectNode> inStore(String text) {
    return searchFor(text).map(search -> search.inStore(pipeline.store()));
  }

  private Optional<FileSearch> searchFor(String text) {
    return history().map(history -> new FileSearch(pipeline.spec(), history, text));
  }

  private Optional<History> history() {
    return pipeline.ledger().map(ledger -> new History(ledger, advice));
  }
}
