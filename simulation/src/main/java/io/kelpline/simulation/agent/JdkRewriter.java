package io.kelpline.simulation.agent;

import io.kelpline.simulation.threads.FileCall;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Adds a first step to some of the JDK's methods, and fixes the order of listings and sets. */
final class JdkRewriter extends ClassVisitor {
  private static final String SALTED = "java/util/ImmutableCollections";

  /** By class, a dot, the method's name and, where it has several, the start of its descriptor. */
  private static final Map<String, Consumer<MethodVisitor>> FIRST_STEPS = firstSteps();

  private static final Set<String> OWNERS =
      FIRST_STEPS.keySet().stream()
          .map(method -> method.substring(0, method.indexOf('.')))
          .collect(Collectors.toSet());

  private final String className;

  JdkRewriter(String className, ClassVisitor next) {
    super(Opcodes.ASM9, next);
    this.className = className;
  }

  static boolean touches(String name) {
    return OWNERS.contains(name) || (name.startsWith(SALTED) && name.length() > SALTED.length());
  }

  private static Map<String, Consumer<MethodVisitor>> firstSteps() {
    Map<String, Consumer<MethodVisitor>> steps = new HashMap<>();
    steps.put("java/lang/Thread.run(", code -> Insert.call(code, "threadBegins"));
    steps.put("java/lang/Thread.exit(", code -> Insert.call(code, "threadEnds"));
    steps.put("java/util/concurrent/ThreadPoolExecutor.execute(", JdkRewriter::submit);
    steps.put(
        "java/util/concurrent/ScheduledThreadPoolExecutor.schedule(Ljava/lang/Runnable;",
        JdkRewriter::submit);
    for (FileCall call : FileCall.values()) {
      steps.put(startOf(call), code -> announce(code, call));
    }
    return steps;
  }

  private static String startOf(FileCall call) {
    return call.owner + "." + call.method + "(";
  }

  private static void submit(MethodVisitor code) {
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitVarInsn(Opcodes.ALOAD, 1);
    Insert.call(
        code,
        "submitted",
        "(Ljava/util/concurrent/ThreadPoolExecutor;Ljava/lang/Runnable;)Ljava/lang/Runnable;");
    code.visitVarInsn(Opcodes.ASTORE, 1);
  }

  private static void announce(MethodVisitor code, FileCall call) {
    Type type = Type.getType(FileCall.class);
    Type object = Type.getType(Object.class);
    code.visitFieldInsn(
        Opcodes.GETSTATIC, type.getInternalName(), call.name(), type.getDescriptor());
    code.visitVarInsn(Opcodes.ALOAD, call.subject);
    code.visitVarInsn(Opcodes.ALOAD, call.other);
    Insert.call(code, "fileCall", Type.getMethodDescriptor(Type.VOID_TYPE, type, object, object));
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    String method = className + "." + name + descriptor;
    return new MethodVisitor(api, next) {
      @Override
      public void visitCode() {
        super.visitCode();
        FIRST_STEPS.forEach(
            (prefix, step) -> {
              if (method.startsWith(prefix)) {
                step.accept(next);
              }
            });
      }

      @Override
      public void visitInsn(int opcode) {
        if (opcode == Opcodes.ARETURN && method.startsWith(startOf(FileCall.FILE_LIST))) {
          Insert.call(next, "listed", "([Ljava/lang/String;)[Ljava/lang/String;");
        }
        super.visitInsn(opcode);
      }

      // Each JVM draws these two at its start, so that Set.of and Map.of have no order to rely on.
      @Override
      public void visitFieldInsn(int opcode, String owner, String field, String type) {
        if (owner.equals(SALTED) && field.equals("SALT32L")) {
          super.visitInsn(Opcodes.LCONST_0);
        } else if (owner.equals(SALTED) && field.equals("REVERSE")) {
          super.visitInsn(Opcodes.ICONST_0);
        } else {
          super.visitFieldInsn(opcode, owner, field, type);
        }
      }
    };
  }
}
