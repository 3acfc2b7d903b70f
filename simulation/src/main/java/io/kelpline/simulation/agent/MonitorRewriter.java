package io.kelpline.simulation.agent;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Replaces the locks that the JVM takes: those of {@code synchronized} and of initialisers. */
final class MonitorRewriter extends ClassVisitor {
  private static final String MONITORS = "io/kelpline/simulation/threads/Monitors";

  private final String className;

  MonitorRewriter(String className, ClassVisitor next) {
    super(Opcodes.ASM9, next);
    this.className = className;
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    int unlocked = access & ~Opcodes.ACC_SYNCHRONIZED;
    MethodVisitor code =
        new Blocks(super.visitMethod(unlocked, name, descriptor, signature, exceptions));
    if (name.equals("<clinit>")) {
      return new Initialiser(code);
    }
    return unlocked == access ? code : new WholeMethod(code, (access & Opcodes.ACC_STATIC) != 0);
  }

  private static final class Blocks extends MethodVisitor {
    Blocks(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.MONITORENTER || opcode == Opcodes.MONITOREXIT) {
        String name = opcode == Opcodes.MONITORENTER ? "enter" : "exit";
        super.visitMethodInsn(Opcodes.INVOKESTATIC, MONITORS, name, "(Ljava/lang/Object;)V", false);
      } else {
        super.visitInsn(opcode);
      }
    }
  }

  private static final class Initialiser extends MethodVisitor {
    Initialiser(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      Insert.call(mv, "initialiserBegins");
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.RETURN) {
        Insert.call(mv, "initialiserEnds");
      }
      super.visitInsn(opcode);
    }
  }

  /** Turns a synchronized method into one with a block around all of it. */
  private final class WholeMethod extends MethodVisitor {
    private final boolean isStatic;
    private final Label body = new Label();

    WholeMethod(MethodVisitor next, boolean isStatic) {
      super(Opcodes.ASM9, next);
      this.isStatic = isStatic;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      onMonitor(Opcodes.MONITORENTER);
      super.visitLabel(body);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        onMonitor(Opcodes.MONITOREXIT);
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      var handler = new Label();
      Object[] self = isStatic ? new Object[0] : new Object[] {className};
      super.visitLabel(handler);
      super.visitFrame(Opcodes.F_FULL, self.length, self, 1, new Object[] {"java/lang/Throwable"});
      onMonitor(Opcodes.MONITOREXIT);
      super.visitInsn(Opcodes.ATHROW);
      // Last, so that the method's own handlers come first.
      super.visitTryCatchBlock(body, handler, handler, null);
      super.visitMaxs(stack, locals);
    }

    private void onMonitor(int opcode) {
      if (isStatic) {
        super.visitLdcInsn(Type.getObjectType(className));
      } else {
        super.visitVarInsn(Opcodes.ALOAD, 0);
      }
      super.visitInsn(opcode);
    }
  }
}
