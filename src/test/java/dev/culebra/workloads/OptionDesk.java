package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Random;
import java.util.SplittableRandom;

/** An Asian option by Monte Carlo, an American put on a binomial tree, and bond yields by Newton's method. */
public class OptionDesk implements Workload {
    private static final int PATHS = 1500, DAYS = 16, LEVELS = 300, BONDS = 1000;

    enum Side {
        CALL(1),
        PUT(-1);
        final int sign;

        Side(int sign) {
            this.sign = sign;
        }

        double payoff(double spot, double strike) {
            return Math.max(0, sign * (spot - strike));
        }
    }

    record Market(double spot, double rate, double volatility) {}

    record Option(Side side, double strike, double years) {}

    private Market market = new Market(100, 0.03, 0.25);
    private Option asian = new Option(Side.CALL, 102, 1), american = new Option(Side.PUT, 105, 2);
    private long seed;
    private double[] price, coupon;
    private int[] maturity;
    private final double[] tree = new double[LEVELS + 1], out = new double[BONDS + 2];

    @Override
    public void setUp(long seed) {
        this.seed = seed;
        Random r = new Random(seed);
        price = r.doubles(BONDS, 85, 115).toArray();
        coupon = r.doubles(BONDS, 3, 8).toArray();
        maturity = r.ints(BONDS, 6, 31).toArray();
    }

    private double simulate(int path) {
        SplittableRandom random = new SplittableRandom(seed + path);
        double dt = asian.years() / DAYS, sigma = market.volatility(), spot = market.spot(), total = 0;
        for (int day = 0; day < DAYS; day++) {
            double z = Math.sqrt(-2 * Math.log(1 - random.nextDouble())) * Math.cos(2 * Math.PI * random.nextDouble());
            spot *= Math.exp((market.rate() - sigma * sigma / 2) * dt + sigma * Math.sqrt(dt) * z);
            total += spot;
        }
        return asian.side().payoff(total / DAYS, asian.strike());
    }

    private void rollBack() {
        double dt = american.years() / LEVELS, up = Math.exp(market.volatility() * Math.sqrt(dt));
        double growth = Math.exp(market.rate() * dt), p = (growth - 1 / up) / (up - 1 / up);
        for (int level = LEVELS; level >= 0; level--)
            for (int j = 0; j <= level; j++) {
                double exercise =
                        american.side().payoff(market.spot() * Math.pow(up, 2 * j - level), american.strike());
                tree[j] =
                        level == LEVELS ? exercise : Math.max(exercise, (p * tree[j + 1] + (1 - p) * tree[j]) / growth);
            }
    }

    private double yieldOf(int bond) {
        double y = coupon[bond] / price[bond];
        for (int attempt = 0; attempt < 50; attempt++) {
            double value = -price[bond], slope = 0, discount = 1;
            for (int year = 1; year <= maturity[bond]; year++) {
                double cash = year == maturity[bond] ? 100 + coupon[bond] : coupon[bond];
                discount /= 1 + y;
                value += cash * discount;
                slope -= year * cash * discount / (1 + y);
            }
            if (Math.abs(value) < 1e-9) return y;
            y -= value / slope;
        }
        throw new ArithmeticException(String.format("the yield of bond %d does not converge", bond));
    }

    @Override
    public Object plain() {
        double total = 0;
        for (int path = 0; path < PATHS; path++) total += simulate(path);
        out[BONDS] = total / PATHS;
        rollBack();
        out[BONDS + 1] = tree[0];
        for (int bond = 0; bond < BONDS; bond++) out[bond] = yieldOf(bond);
        return out;
    }

    @Override
    public Object jitted() {
        out[BONDS] = Jit.range(PATHS).sumDouble(this::simulate) / PATHS;
        Jit.run(this::rollBack);
        out[BONDS + 1] = tree[0];
        Jit.range(BONDS).forEach(bond -> out[bond] = yieldOf(bond));
        return out;
    }

    @Override
    public double tolerance() {
        return 1e-9;
    }
}
