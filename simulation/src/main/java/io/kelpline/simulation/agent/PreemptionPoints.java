package io.kelpline.simulation.agent;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Lets another thread in before each lock, volatile field and concurrent collection. */
final class PreemptionPoints extends ClassVisitor {
  private final String className;
  private final Set<String> volatiles = new HashSet<>();

  PreemptionPoints(String className, ClassVisitor next) {
    super(Opcodes.ASM9, next);
    this.className = className;
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String type, @Nullable String signature, @Nullable Object value) {
    if ((access & Opcodes.ACC_VOLATILE) != 0) {
      volatiles.add(name);
    }
    return super.visitField(access, name, type, signature, value);
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    return new MethodVisitor(api, next) {
      @Override
      public void visitCode() {
        super.visitCode();
        preemptIf((access & Opcodes.ACC_SYNCHRONIZED) != 0);
      }

      @Override
      public void visitInsn(int opcode) {
        preemptIf(opcode == Opcodes.MONITORENTER);
        super.visitInsn(opcode);
      }

      @Override
      public void visitFieldInsn(int opcode, String owner, String field, String type) {
        preemptIf(
            opcode >= Opcodes.GETFIELD && owner.equals(className) && volatiles.contains(field));
        super.visitFieldInsn(opcode, owner, field, type);
      }

      @Override
      public void visitMethodInsn(
          int opcode, String owner, String method, String type, boolean isInterface) {
        preemptIf(opcode != Opcodes.INVOKESTATIC && owner.startsWith("java/util/concurrent/"));
        super.visitMethodInsn(opcode, owner, method, type, isInterface);
      }

      private void preemptIf(boolean isShared) {
        if (isShared) {
          Insert.call(next, "mayPreempt");
        }
      }
    };
  }
}
