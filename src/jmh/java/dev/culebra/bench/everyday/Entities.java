package dev.culebra.bench.everyday;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Arrays and lists with a different object in each element. */
public final class Entities extends Everyday {
    enum Side {
        BUY,
        SELL
    }

    record Trade(long id, String symbol, Side side, double price, int quantity) {}

    record Market(double spot, double volatility) {}

    record Option(Market market, double strike, double years) {}

    static class Particle {
        double x, y, z, vx, vy, vz, mass;
    }

    sealed interface Source {
        double at(double x);
    }

    record Bell(double centre, double width) implements Source {
        public double at(double x) {
            double d = (x - centre) / width;
            return Math.exp(-d * d);
        }
    }

    record Wave(double frequency) implements Source {
        public double at(double x) {
            return Math.sin(frequency * x);
        }
    }

    static double normal(double x) {
        double k = 1 / (1 + 0.2316419 * Math.abs(x));
        double w = 1
                - 0.3989422804014327
                        * Math.exp(-x * x / 2)
                        * k
                        * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
        return x < 0 ? 1 - w : w;
    }

    static double price(Option o) {
        double s = o.market().spot(), v = o.market().volatility(), spread = v * Math.sqrt(o.years());
        double d = (Math.log(s / o.strike()) + (0.03 + v * v / 2) * o.years()) / spread;
        return s * normal(d) - o.strike() * Math.exp(-0.03 * o.years()) * normal(d - spread);
    }

    static Particle[] particles(int n) {
        Particle[] all = new Particle[n];
        Arrays.setAll(all, i -> new Particle());
        return scatter(all);
    }

    static Particle[] scatter(Particle[] all) {
        var random = new SplittableRandom(2);
        for (Particle p : all) {
            p.x = random.nextDouble(-1, 1);
            p.y = random.nextDouble(-1, 1);
            p.z = random.nextDouble(-1, 1);
            p.vx = random.nextDouble(-30, 30);
            p.vy = random.nextDouble(-30, 30);
            p.vz = 0;
            p.mass = random.nextDouble();
        }
        return all;
    }

    static Object state(Particle[] all) {
        return Arrays.stream(all)
                .map(p -> new double[] {p.x, p.y, p.vx, p.vy, p.vz})
                .toList();
    }

    public Entities() {
        int n = 20_000;
        var random = new SplittableRandom(1);
        double[] out = new double[n];

        List<Trade> trades = new ArrayList<>();
        for (int i = 0; i < n; i++) {
            trades.add(new Trade(
                    i,
                    "S" + i % 50,
                    Side.values()[random.nextInt(2)],
                    random.nextDouble(10, 200),
                    random.nextInt(200)));
        }
        add("exposure", () -> {
            double total = 0;
            for (Trade t : trades)
                if (t.quantity() > 100) total += (t.side() == Side.BUY ? 1 : -1) * t.price() * t.quantity();
            answer[0] = total;
        });

        Market[] markets = new Market[100];
        Arrays.setAll(markets, i -> new Market(random.nextDouble(50, 150), random.nextDouble(.1, .5)));
        Option[] options = new Option[n];
        Arrays.setAll(
                options,
                i -> new Option(markets[random.nextInt(100)], random.nextDouble(50, 150), random.nextDouble(.1, 3)));
        add("options", out, () -> {
            for (int i = 0; i < options.length; i++) out[i] = price(options[i]);
        });

        Particle[] bodies = particles(500);
        add("n-body", () -> scatter(bodies), () -> state(bodies), () -> {
            for (Particle p : bodies) {
                double ax = 0, ay = 0, az = 0;
                for (Particle q : bodies) {
                    double dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
                    double d2 = dx * dx + dy * dy + dz * dz + 0.01, f = q.mass / (d2 * Math.sqrt(d2));
                    ax += dx * f;
                    ay += dy * f;
                    az += dz * f;
                }
                p.vx += ax;
                p.vy += ay;
                p.vz += az;
            }
        });

        Particle[] dust = particles(n);
        add("bounce", () -> scatter(dust), () -> state(dust), () -> {
            for (Particle p : dust) {
                double r = Math.sqrt(p.x * p.x + p.y * p.y) + 1e-3, pull = -0.01 / (r * r * r);
                p.vx += pull * p.x;
                p.vy += pull * p.y;
                p.x += p.vx * 0.01;
                p.y += p.vy * 0.01;
                if (p.x > 1 || p.x < -1) p.vx = -p.vx;
                if (p.y > 1 || p.y < -1) p.vy = -p.vy;
            }
        });

        List<Double> scores =
                new ArrayList<>(Arrays.stream(doubles(n, -1, 1, 2)).boxed().toList());
        add("log-sum-exp", () -> {
            double sum = 0;
            for (double score : scores) sum += Math.exp(score);
            answer[0] = Math.log(sum);
        });

        List<Source> sources = new ArrayList<>();
        for (int k = 0; k < 300; k++)
            sources.add(random.nextBoolean() ? new Bell(random.nextDouble(), 0.5) : new Wave(random.nextDouble(9)));
        double[] field = new double[256];
        add("mixed-classes", field, () -> {
            for (int i = 0; i < field.length; i++) for (Source source : sources) field[i] += source.at(i / 256.0);
        });
    }
}
