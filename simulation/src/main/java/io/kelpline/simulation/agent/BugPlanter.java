package io.kelpline.simulation.agent;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Puts a {@link PlantedBug} into its class. */
final class BugPlanter extends ClassVisitor {
  private final PlantedBug bug;
  private boolean planted;

  BugPlanter(PlantedBug bug, ClassVisitor next) {
    super(Opcodes.ASM9, next);
    this.bug = bug;
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    boolean isTarget = name.equals(bug.method) || name.startsWith("lambda$" + bug.method + "$");
    return isTarget ? new Calls(next) : next;
  }

  @Override
  public void visitEnd() {
    if (!planted) {
      throw new IllegalStateException(
          bug + " no longer fits: " + bug.method + " does not call " + bug.leftOut);
    }
    super.visitEnd();
  }

  private final class Calls extends MethodVisitor {
    Calls(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      if (!bug.leftOut.contains(name)) {
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        return;
      }
      Type[] arguments = Type.getArgumentTypes(descriptor);
      for (int i = arguments.length - 1; i >= 0; i--) {
        super.visitInsn(arguments[i].getSize() == 2 ? Opcodes.POP2 : Opcodes.POP);
      }
      if (opcode != Opcodes.INVOKESTATIC) {
        super.visitInsn(Opcodes.POP);
      }
      if (!Type.getReturnType(descriptor).equals(Type.VOID_TYPE)) {
        super.visitInsn(bug.answer ? Opcodes.ICONST_1 : Opcodes.ICONST_0);
      }
      planted = true;
    }
  }
}
