package io.kelpline.simulation.world;

/** What can go wrong. docs/simulation.md describes each. */
public enum Fault {
  DRIVER_KILLED(4),
  DRIVER_FROZEN(1),
  OLD_DRIVER_WOKEN(2),
  SECOND_DRIVER(1),
  DRIVER_STOPPED(1),
  NOTIFIER_KILLED(1),
  COMMAND_KILLED(1),
  TASK_CRASHED(1),
  DAYS_PASS(1),
  POWER_CUT(2),
  DISK_FULL(1),
  DISK_ERROR(4),
  OUTCOME_UNKNOWN(4),
  WRITE_LANDS_LATE(3),
  FILER_DOWN(2),
  FILER_HANGS(2),
  EVENT_LOST(2),
  EVENT_STREAM_BROKEN(2),
  NOTICE_LOST(3),
  NOTICE_LATE(4),
  NOTICE_REPEATED(4),
  BROKER_DOWN(1),
  TOPIC_DELETED(1);

  /** How often it is dealt, against the others. */
  final int weight;

  Fault(int weight) {
    this.weight = weight;
  }

  /** Whether only the regular scan can make up for it. */
  public boolean goesUnnoticed() {
    return this == EVENT_LOST || this == NOTICE_LOST;
  }

  boolean canStrike(Role role, Action action) {
    return switch (this) {
      case DRIVER_KILLED, DRIVER_FROZEN, OLD_DRIVER_WOKEN, SECOND_DRIVER, DRIVER_STOPPED ->
          role == Role.DRIVER;
      case NOTIFIER_KILLED -> role == Role.NOTIFIER;
      case COMMAND_KILLED -> role == Role.COMMAND;
      case TASK_CRASHED -> action == Action.RUN_TASK;
      case DAYS_PASS, POWER_CUT -> role != Role.NOTIFIER;
      case DISK_FULL -> action.needsSpace();
      case DISK_ERROR -> action.isOnDisk();
      case OUTCOME_UNKNOWN -> action == Action.PUBLISH;
      // A request that arrived after its command had failed would be a new order.
      case WRITE_LANDS_LATE -> action == Action.PUBLISH && role == Role.DRIVER;
      case FILER_DOWN, FILER_HANGS -> action == Action.ASK_FILER || action == Action.DOWNLOAD;
      case EVENT_LOST, EVENT_STREAM_BROKEN -> action == Action.HEAR_EVENT;
      case NOTICE_LOST, NOTICE_LATE, NOTICE_REPEATED -> action == Action.ANNOUNCE;
      case BROKER_DOWN, TOPIC_DELETED -> action == Action.ANNOUNCE || action == Action.ASK_BROKER;
    };
  }
}
