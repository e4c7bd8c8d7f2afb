import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;

@Mirrored.Tag(value = "outer", type = Mirrored.Scale.class)
public class Mirrored implements Runnable {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag {
        String value();

        Class<?> type();

        long weight() default 7;
    }

    interface Scale {
        double times(long factor, double value);
    }

    private static String shared = "static";
    private Supplier<String> supplier;
    private int number = 3;

    private long twice(int value) {
        return 2L * value + number;
    }

    private void reflect() throws Throwable {
        Tag tag = Mirrored.class.getAnnotation(Tag.class);
        Host.say(tag.value() + " " + tag.type().getCanonicalName() + " " + tag.weight());
        Host.say(Class.forName("Mirrored$Scale").getDeclaringClass().getNestHost());
        Host.say(Mirrored.class.getDeclaredField("supplier").getGenericType());
        Field field = Mirrored.class.getDeclaredField("shared");
        field.set(null, field.get(null) + " field");
        Mirrored.class.getDeclaredField("number").setInt(this, 4);
        Host.say(shared + " " + Mirrored.class.getDeclaredMethod("twice", int.class).invoke(this, 10));
        Host.say(String.class.getMethod("repeat", int.class).invoke("ab", 2));
        Host.say((long) MethodHandles.lookup()
                .findVirtual(Mirrored.class, "twice", MethodType.methodType(long.class, int.class))
                .invokeExact(this, 1));
        Scale scale = (Scale) Proxy.newProxyInstance(getClass().getClassLoader(),
                new Class<?>[] {Scale.class}, (proxy, method, all) -> (long) all[0] * (double) all[1]);
        Host.say(scale.times(3, 1.5) + " " + Proxy.isProxyClass(scale.getClass()));
    }

    @Override
    public void run() {
        try {
            reflect();
        } catch (Throwable failure) {
            throw new AssertionError(failure);
        }
    }
}
