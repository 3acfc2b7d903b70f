package io.kelpline.simulation.agent;

import io.kelpline.simulation.threads.Replaces;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.AnnotationVisitor;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Sends calls and method references to the methods that are marked with {@link Replaces}. */
final class Replacements {
  // Read as bytes: loading them would load the product before it can be rewritten.
  private static final List<String> HOMES =
      List.of(
          "io/kelpline/simulation/threads/ThreadCalls",
          "io/kelpline/simulation/threads/ClockCalls",
          "io/kelpline/simulation/threads/Monitors",
          "io/kelpline/simulation/agent/Caches",
          "io/kelpline/simulation/agent/ProductCalls");

  private static final String MARK = Type.getDescriptor(Replaces.class);

  private final Map<String, Handle> byCall = new HashMap<>();

  Replacements() throws IOException {
    for (String home : HOMES) {
      new ClassReader(home).accept(new Marks(home), ClassReader.SKIP_CODE);
    }
  }

  private final class Marks extends ClassVisitor {
    private final String home;

    Marks(String home) {
      super(Opcodes.ASM9);
      this.home = home;
    }

    @Override
    public MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      var replacement = new Handle(Opcodes.H_INVOKESTATIC, home, name, descriptor, false);
      var mark =
          new AnnotationVisitor(api) {
            @Override
            public void visit(String element, Object owner) {
              byCall.put(((Type) owner).getInternalName() + "." + name + descriptor, replacement);
            }
          };
      return new MethodVisitor(api) {
        @Override
        public @Nullable AnnotationVisitor visitAnnotation(String type, boolean visible) {
          return type.equals(MARK) ? mark : null;
        }
      };
    }
  }

  private @Nullable Handle find(boolean isStatic, String owner, String name, String descriptor) {
    String withReceiver = isStatic ? descriptor : "(L" + owner + ";" + descriptor.substring(1);
    return byCall.get(owner + "." + name + withReceiver);
  }

  ClassVisitor in(ClassVisitor next) {
    return new ClassVisitor(Opcodes.ASM9, next) {
      @Override
      public MethodVisitor visitMethod(
          int access,
          String name,
          String descriptor,
          @Nullable String signature,
          String @Nullable [] exceptions) {
        return new Calls(super.visitMethod(access, name, descriptor, signature, exceptions));
      }
    };
  }

  private final class Calls extends MethodVisitor {
    Calls(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      Handle other = find(opcode == Opcodes.INVOKESTATIC, owner, name, descriptor);
      if (other == null) {
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      } else {
        super.visitMethodInsn(Opcodes.INVOKESTATIC, other.getOwner(), name, other.getDesc(), false);
      }
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      Object[] replaced = arguments.clone();
      for (int i = 0; i < replaced.length; i++) {
        if (replaced[i] instanceof Handle method) {
          boolean isStatic = method.getTag() == Opcodes.H_INVOKESTATIC;
          Handle other = find(isStatic, method.getOwner(), method.getName(), method.getDesc());
          replaced[i] = other == null ? method : other;
        }
      }
      super.visitInvokeDynamicInsn(name, descriptor, bootstrap, replaced);
    }
  }
}
