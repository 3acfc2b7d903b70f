package io.kelpline.crash;

import static java.util.Objects.requireNonNull;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.ClassNotLoadedException;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.InvalidTypeException;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VMDisconnectedException;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.EventRequest;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Holds a driver's thread at a step, from outside: the product has no hooks for faults. */
final class Debugger {
  /** Starts a JVM with this flag. */
  interface Launcher {
    Jvm launch(String agentFlag) throws IOException;
  }

  private final Jvm jvm;
  private final VirtualMachine vm;
  private final boolean sabotage;
  private final Mode mode;
  private final Release release;
  // Only the thread that handles events uses this.
  private final Map<ThreadReference, Optional<Activity>> activities = new HashMap<>();
  private @Nullable Step wanted;
  private boolean rowsCommittedMeanwhile;
  private @Nullable EventSet held;
  private volatile boolean committed;

  private Debugger(Jvm jvm, VirtualMachine vm, Plan plan, Release release) {
    this.release = release;
    this.jvm = jvm;
    this.vm = vm;
    sabotage = plan.sabotage();
    mode = plan.mode();
  }

  /** The JVM calls back on a loopback port, which is closed again before any of its code runs. */
  static Debugger start(Launcher launcher, Plan plan, Release release) throws IOException {
    ListeningConnector connector =
        Bootstrap.virtualMachineManager().listeningConnectors().stream()
            .filter(each -> each.name().equals("com.sun.jdi.SocketListen"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> settings = connector.defaultArguments();
    Map.of("localAddress", "127.0.0.1", "port", "0", "timeout", "60000")
        .forEach((name, value) -> requireNonNull(settings.get(name)).setValue(value));
    try {
      String port = connector.startListening(settings).replaceFirst(".*:", "");
      try {
        Jvm jvm = launcher.launch("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:" + port);
        var debugger = new Debugger(jvm, connector.accept(settings), plan, release);
        debugger.follow();
        return debugger;
      } finally {
        connector.stopListening(settings);
      }
    } catch (IllegalConnectorArgumentsException e) {
      throw new IllegalStateException(e);
    }
  }

  Jvm jvm() {
    return jvm;
  }

  boolean hasCommitted() {
    return committed;
  }

  /** Whether a thread is held. If none is, the next one that reaches this step will be. */
  synchronized boolean holdsAt(Step step) {
    wanted = step;
    return held != null && (rowsCommittedMeanwhile || !step.awaitsCommit());
  }

  /** Lets a held thread go on, and holds no other. */
  synchronized void release() {
    wanted = null;
    rowsCommittedMeanwhile = false;
    try {
      if (held != null) {
        held.resume();
      }
    } catch (VMDisconnectedException e) {
      // Another of its threads has ended it.
    }
    held = null;
  }

  private void follow() {
    for (Site site : Site.values()) {
      if (sabotage || !site.isForSabotage()) {
        site.in(release).ifPresent(entry -> awaitClass(entry.className(), site));
      }
    }
    var thread = new Thread(this::handleEvents, "debugger");
    thread.setDaemon(true);
    thread.start();
  }

  private void awaitClass(String name, Site site) {
    var request = vm.eventRequestManager().createClassPrepareRequest();
    request.addClassFilter(name);
    enable(request, site);
  }

  private static void enable(EventRequest request, Site site) {
    request.putProperty(Site.class, site);
    request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
    request.enable();
  }

  private void handleEvents() {
    try {
      while (true) {
        EventSet events = vm.eventQueue().remove();
        boolean hold = false;
        for (Event event : events) {
          if (event instanceof ClassPrepareEvent prepared) {
            Site site = (Site) event.request().getProperty(Site.class);
            String method = site.in(release).orElseThrow().method();
            var entry = prepared.referenceType().methodsByName(method).get(0).location();
            enable(vm.eventRequestManager().createBreakpointRequest(entry), site);
          } else if (event instanceof BreakpointEvent stop) {
            Site site = (Site) event.request().getProperty(Site.class);
            committed |= site == Site.COMMIT_DONE;
            forgetLoadedFiles(site, stop.thread());
            hold = holdIfWanted(site, activity(site, stop.thread()), events);
          }
        }
        if (!hold) {
          events.resume();
        }
      }
    } catch (VMDisconnectedException | InterruptedException e) {
      // The driver is gone.
    }
  }

  private @Nullable Activity activity(Site site, ThreadReference thread) {
    if (release == Release.FIRST) {
      // Its first commit is the epoch claim. Those after its first batch are taken for batches.
      return committed ? Activity.COMMITTING_ROWS : null;
    }
    if (Activity.isDecidedAt(site)) {
      activities.put(thread, Activity.of(thread, site).map(found -> found.in(mode)));
    }
    return activities.getOrDefault(thread, Optional.empty()).orElse(null);
  }

  private synchronized boolean holdIfWanted(
      Site site, @Nullable Activity activity, EventSet events) {
    if (held != null) {
      rowsCommittedMeanwhile |= site == Site.COMMIT_DONE && activity == Activity.COMMITTING_ROWS;
      return false;
    }
    if (wanted == null
        || wanted.site != site
        || (wanted.activity != null && wanted.activity != activity)) {
      return false;
    }
    held = events;
    return true;
  }

  /** The sabotage: no version is known, no content was loaded before, and none is compared. */
  private void forgetLoadedFiles(Site site, ThreadReference thread) {
    try {
      if (site == Site.IS_VERSION_KNOWN || site == Site.COMES_AGAIN) {
        thread.forceEarlyReturn(vm.mirrorOf(false));
      } else if (site == Site.EARLIER_CONTENT) {
        ReferenceType collections = vm.classesByName("java.util.Collections").get(0);
        thread.forceEarlyReturn(collections.getValue(collections.fieldByName("EMPTY_LIST")));
      }
    } catch (InvalidTypeException | ClassNotLoadedException | IncompatibleThreadStateException e) {
      throw new IllegalStateException("Cannot sabotage " + site, e);
    }
  }
}
