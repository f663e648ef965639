package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Block by block: resample and pan some voices onto a stereo bus, low-pass each side, clip softly, and write 16-bit PCM. */
public class AudioMixer implements Workload {
    private static final int BLOCK = 512, BLOCKS = 24, VOICES = 6;

    static final class Voice {
        final short[] sample;
        final double step;
        final float gain, pan;
        double position;

        Voice(short[] sample, double step, float gain, float pan) {
            this.sample = sample;
            this.step = step;
            this.gain = gain;
            this.pan = pan;
        }

        float at(int frame) {
            double p = position + frame * step;
            int whole = (int) p;
            if (whole + 1 >= sample.length) return 0;
            float fraction = (float) (p - whole);
            return gain * (sample[whole] + fraction * (sample[whole + 1] - sample[whole])) / 32768f;
        }
    }

    static final class Biquad {
        private float b0 = 0.0675f, b1 = 0.135f, b2 = 0.0675f, a1 = -1.143f, a2 = 0.413f, z1, z2;

        float process(float x) {
            float y = b0 * x + z1;
            z1 = b1 * x - a1 * y + z2;
            z2 = b2 * x - a2 * y;
            return y;
        }
    }

    private final List<Voice> voices = new ArrayList<>();
    private final float[][] bus = new float[2][BLOCK];
    private Biquad[] filters;
    private short[] pcm;

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        for (int v = 0; v < VOICES; v++) {
            short[] sample = new short[8000 + r.nextInt(12000)];
            for (int i = 0; i < sample.length; i++)
                sample[i] = (short) (20000 * Math.sin(i * 0.01 * (v + 1)) + r.nextInt(2000));
            voices.add(new Voice(sample, 0.5 + r.nextDouble(), r.nextFloat(), r.nextFloat()));
        }
        pcm = new short[2 * BLOCK * BLOCKS];
    }

    private void rewind() {
        for (Voice voice : voices) voice.position = 0;
        filters = new Biquad[] {new Biquad(), new Biquad()};
    }

    private void mix(Voice voice, int frame) {
        float s = voice.at(frame);
        bus[0][frame] += s * (1 - voice.pan);
        bus[1][frame] += s * voice.pan;
    }

    private void lowPass() {
        for (int channel = 0; channel < 2; channel++)
            for (int i = 0; i < BLOCK; i++) bus[channel][i] = filters[channel].process(bus[channel][i]);
    }

    private static short toPcm(float x) {
        float soft = Math.abs(x) < 0.5f ? x : Math.signum(x) * (1 - 0.25f / Math.abs(x));
        return (short) Math.clamp(Math.round(soft * 32767), Short.MIN_VALUE, Short.MAX_VALUE);
    }

    private void write(int offset, int frame) {
        for (int channel = 0; channel < 2; channel++) {
            pcm[offset + 2 * frame + channel] = toPcm(bus[channel][frame]);
            bus[channel][frame] = 0;
        }
    }

    @Override
    public Object plain() {
        rewind();
        for (int block = 0; block < BLOCKS; block++) {
            for (Voice voice : voices) {
                for (int i = 0; i < BLOCK; i++) mix(voice, i);
                voice.position += BLOCK * voice.step;
            }
            lowPass();
            for (int i = 0; i < BLOCK; i++) write(2 * BLOCK * block, i);
        }
        return pcm;
    }

    @Override
    public Object jitted() {
        rewind();
        for (int block = 0; block < BLOCKS; block++) {
            for (Voice voice : voices) {
                Jit.range(BLOCK).forEach(i -> mix(voice, i));
                voice.position += BLOCK * voice.step;
            }
            Jit.run(this::lowPass);
            int offset = 2 * BLOCK * block;
            Jit.range(BLOCK).forEach(i -> write(offset, i));
        }
        return pcm;
    }
}
