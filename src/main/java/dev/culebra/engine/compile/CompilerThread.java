package dev.culebra.engine.compile;

import dev.culebra.binding.Caller;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The one thread that compiles for all background engines. It ends when it is idle, and so holds no class loader. */
public final class CompilerThread extends Thread implements Caller {
    private static final Executor QUEUE =
            new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), CompilerThread::new);

    private Thread client = this;

    private CompilerThread(Runnable worker) {
        super(null, worker, "culebra-compiler", 0, false);
        setDaemon(true);
        setContextClassLoader(null);
    }

    /** Runs a task later, on behalf of the calling thread. */
    public static void submit(Runnable task) {
        Thread caller = Thread.currentThread();
        QUEUE.execute(() -> {
            CompilerThread self = (CompilerThread) Thread.currentThread();
            self.client = caller;
            try {
                task.run();
            } finally {
                self.client = self;
            }
        });
    }

    public static boolean isCurrent() {
        return Thread.currentThread() instanceof CompilerThread;
    }

    @Override
    public Thread thread() {
        return client;
    }
}
