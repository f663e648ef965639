package dev.culebra.bytecode;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.security.CodeSource;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the bytes that a class was loaded from. The JVM does not keep them, and its file may have been rebuilt since,
 * so a file is trusted only on evidence:
 *
 * <ul>
 *   <li>It has not changed since the JVM started; or
 *   <li>the class's loader was made by the program, the file was written once, and it has been read since. A file that
 *       replaced the loaded one has not been read yet. A jar that did so leaves the old one open under its name.
 * </ul>
 */
final class Provenance {
    /** Longer than javac keeps a class file open, and shorter than it takes to load and rebuild one. */
    private static final long ONE_WRITE_MILLIS = 100;

    /** A busy machine may take this long, if the same build went on to add other files to the folder. */
    private static final long STALLED_WRITE_MILLIS = 2000;

    private static final long JAR_BYTES_PER_MILLI = 1000;

    private static final long JVM_START_MILLIS = jvmStart();

    private final Class<?> type;
    private final String resource;
    private boolean isCertain;

    Provenance(Class<?> type) {
        this.type = type;
        resource = type.getName().replace('.', '/') + ".class";
    }

    byte[] read() {
        try (InputStream in = type.isHidden() ? null : open()) {
            if (in != null) return in.readAllBytes();
        } catch (IOException | URISyntaxException | IllegalArgumentException unreadable) {
            throw unavailable(" (" + unreadable + ")");
        }
        throw unavailable("");
    }

    private @Nullable InputStream open() throws IOException, URISyntaxException {
        if (Classes.isJdk(type) || Classes.isOurs(type)) {
            isCertain = true;
            return type.getResourceAsStream("/" + resource);
        }
        // The loader's own places come first, since as a resource it may find its parent's class of the same name.
        CodeSource source = type.getProtectionDomain().getCodeSource();
        URL home = source == null ? null : source.getLocation();
        if (home != null && home.getProtocol().equals("file")) {
            File place = fileOf(home);
            if (place.isDirectory() && new File(place, resource).isFile()) return openFile(new File(place, resource));
        }
        URL url = type.getClassLoader() instanceof URLClassLoader loader ? loader.findResource(resource) : null;
        if (url == null) url = type.getResource("/" + resource);
        if (url == null) return type.getResourceAsStream("/" + resource);
        if (url.getProtocol().equals("file")) return openFile(fileOf(url));
        URLConnection connection = url.openConnection();
        if (url.getProtocol().equals("jar") && url.getPath().startsWith("file:")) {
            File jar =
                    fileOf(URI.create(url.getPath().substring(0, url.getPath().indexOf("!/")))
                            .toURL());
            isCertain = isOlderThanJvm(jar);
            if (!isCertain && (isLoadedAtStart() || isReplaced(jar))) throw changed();
            isCertain &= home != null
                    && home.getProtocol().equals("file")
                    && fileOf(home).equals(jar);
            connection.setUseCaches(isCertain);
        }
        return connection.getInputStream();
    }

    private static File fileOf(URL url) {
        try {
            return new File(url.toURI());
        } catch (URISyntaxException unescaped) {
            return new File(url.getPath());
        }
    }

    private InputStream openFile(File file) throws IOException {
        boolean isOld = isOlderThanJvm(file);
        isCertain = isOld && isLoadedAtStart();
        if (!isOld && (isLoadedAtStart() || !wasWrittenOnceAndRead(file, ONE_WRITE_MILLIS))) throw changed();
        return new FileInputStream(file);
    }

    private boolean isLoadedAtStart() {
        return type.getClassLoader() == ClassLoader.getSystemClassLoader();
    }

    private static boolean isOlderThanJvm(File file) throws IOException {
        return changeOf(file).toMillis() <= JVM_START_MILLIS;
    }

    /** The inode's time, which a rename also moves and no copying tool can set back. */
    private static FileTime changeOf(File file) throws IOException {
        return (FileTime)
                Files.getAttribute(file.toPath(), File.separatorChar == '/' ? "unix:ctime" : "lastModifiedTime");
    }

    private static boolean wasWrittenOnceAndRead(File file, long millisToWrite) throws IOException {
        BasicFileAttributes times = Files.readAttributes(file.toPath(), BasicFileAttributes.class);
        FileTime written = changeOf(file);
        long took = written.toMillis() - times.creationTime().toMillis();
        boolean isWithinBuild =
                took <= STALLED_WRITE_MILLIS && file.getParentFile().lastModified() >= written.toMillis();
        boolean isOnce = took <= millisToWrite || isWithinBuild;
        return isOnce && times.lastAccessTime().compareTo(written) > 0;
    }

    /** A loader keeps its jar open, even once another file has taken its name. */
    private static boolean isReplaced(File jar) throws IOException {
        String name = jar.getCanonicalPath();
        File[] descriptors = new File("/proc/self/fd").listFiles();
        if (descriptors == null) return true;
        boolean isOpen = false;
        for (File descriptor : descriptors) {
            String target = targetOf(descriptor);
            if (target.equals(name + " (deleted)")) return true;
            isOpen |= target.equals(name);
        }
        return !isOpen || !wasWrittenOnceAndRead(jar, ONE_WRITE_MILLIS + jar.length() / JAR_BYTES_PER_MILLI);
    }

    private static String targetOf(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }

    /** Where the evidence is indirect, the file must also declare the methods that the loaded class does. */
    void confirm(Set<String> signatures) {
        if (isCertain) return;
        Set<String> missing = new HashSet<>(signatures);
        try {
            for (Method method : type.getDeclaredMethods()) {
                missing.remove(method.getName() + org.objectweb.asm.Type.getMethodDescriptor(method));
            }
        } catch (LinkageError optionalDependency) {
            throw unavailable(" (" + optionalDependency + ")");
        }
        for (String signature : missing) if (!signature.startsWith("<")) throw changed();
    }

    private Refusal changed() {
        return Refusal.ofKernel(
                Classes.nameOf(type) + ", whose class file may have changed since it was loaded",
                "Start the JVM after the build has finished.");
    }

    private Refusal unavailable(String detail) {
        return new Refusal(
                "code of " + Classes.nameOf(type) + ", whose class file cannot be read" + detail,
                "Its class loader must offer the class file as a resource.");
    }

    /**
     * When the process's second thread started. The process itself may have begun as the shell that ran the build, and
     * RuntimeMXBean takes longer to load than a kernel takes to compile.
     */
    private static long jvmStart() {
        String[] threads = new File("/proc/self/task").list();
        String second = threads == null || threads.length < 2 ? "none" : threads[1];
        try (InputStream stat = new FileInputStream("/proc/self/task/" + second + "/stat");
                InputStream uptime = new FileInputStream("/proc/uptime")) {
            long now = System.currentTimeMillis();
            String sinceBoot = new String(uptime.readAllBytes(), StandardCharsets.ISO_8859_1);
            String thread = new String(stat.readAllBytes(), StandardCharsets.ISO_8859_1);
            long ticksNow = Long.parseLong(
                    sinceBoot.substring(0, sinceBoot.indexOf(' ')).replace(".", ""));
            long ticksAtStart =
                    Long.parseLong(thread.substring(thread.lastIndexOf(')') + 2).split(" ", -1)[19]);
            // Both count hundredths of a second, rounded down; no JVM loads a user's class in its first two.
            return now - 10 * (ticksNow - ticksAtStart) + 10;
        } catch (IOException notLinux) {
            return ProcessHandle.current()
                    .info()
                    .startInstant()
                    .orElse(Instant.EPOCH)
                    .toEpochMilli();
        }
    }
}
