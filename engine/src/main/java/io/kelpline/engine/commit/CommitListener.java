package io.kelpline.engine.commit;

import io.kelpline.engine.identity.Landed;
import java.time.Instant;
import java.util.List;

/** Hears of each commit of files, on the committing thread and in their order. */
public interface CommitListener {
  void committed(List<Landed> files, Instant at);

  default CommitListener andThen(CommitListener next) {
    return (files, at) -> {
      committed(files, at);
      next.committed(files, at);
    };
  }
}
