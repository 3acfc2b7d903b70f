package io.kelpline.simulation.agent;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Writes a call of {@link io.kelpline.simulation.threads.Inserts}. */
final class Insert {
  private Insert() {}

  static void call(MethodVisitor code, String name) {
    call(code, name, "()V");
  }

  static void call(MethodVisitor code, String name, String descriptor) {
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, "io/kelpline/simulation/threads/Inserts", name, descriptor, false);
  }
}
