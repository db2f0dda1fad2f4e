// The virtual machine turns faults into exceptions, and stack overflows too.
public class Faults {
    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    static void count() {
        int nulls = 0, overflows = 0;
        for (int i = 0; i < 200000; i++) {
            try {
                (i % 1000 == 0 ? null : "text").length();
                if (i % 20000 == 1)
                    descend(0);
            } catch (NullPointerException e) {
                nulls++;
            } catch (StackOverflowError e) {
                overflows++;
            }
        }
        System.out.println(nulls + " " + overflows);
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread other = new Thread(Faults::count);
        other.start();
        other.join();
        count();
    }
}
