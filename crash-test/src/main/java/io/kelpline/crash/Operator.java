package io.kelpline.crash;

import static java.util.stream.Collectors.joining;

import io.kelpline.engine.read.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Gives orders for scenarios' files. A start is costly, so those that wait share one command. */
final class Operator {
  enum Order {
    REPLACE("retry", "replace"),
    APPEND("retry", "append"),
    UNLOAD("unload", null),
    RETRY("retry", null);

    private final String command;
    private final @Nullable String settlement;

    Order(String command, @Nullable String settlement) {
      this.command = command;
      this.settlement = settlement;
    }
  }

  private record Wish(Order order, int id, Runnable beforehand) {}

  private final Commands commands;
  private final Queue<Wish> waiting = new ConcurrentLinkedQueue<>();
  private final Lock turn = new ReentrantLock(/* fair= */ true);

  Operator(Commands commands) {
    this.commands = commands;
  }

  /**
   * Returns when the command has ended.
   *
   * @param beforehand runs just before it starts
   */
  void give(Order order, RowStates scenario, Runnable beforehand)
      throws IOException, InterruptedException {
    var own = new Wish(order, scenario.id(), beforehand);
    waiting.add(own);
    turn.lockInterruptibly();
    try {
      if (waiting.contains(own)) {
        List<Wish> alike = waiting.stream().filter(wish -> wish.order == order).toList();
        waiting.removeAll(alike);
        alike.forEach(wish -> wish.beforehand.run());
        run(order, alike.stream().map(wish -> "" + wish.id).collect(joining(",", "{", "}-*")));
      }
    } finally {
      turn.unlock();
    }
  }

  private void run(Order order, String glob) throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of("--path", glob));
    if (order.settlement != null) {
      arguments.addAll(List.of("--as", order.settlement));
    }
    Jvm ended;
    do {
      ended = commands.attempt(order.command, arguments.toArray(String[]::new));
      // A held file that is blamed for three kills stays held.
    } while (ended.exitCode() == Commands.NEEDS_A_LOOK
        && ended.hasSaid(Progress.Crashed.KILLS.text()));
    Commands.requireSuccess(ended);
  }
}
