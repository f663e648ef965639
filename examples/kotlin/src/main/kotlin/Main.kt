package example

import dev.culebra.Jit
import java.io.Serializable
import kotlin.math.exp

// An engine that throws where the default one would leave a kernel to the JVM.
private val engine = Jit.engine().strict()

data class Loan(val amount: Double, val rate: Double, var due: Double = 0.0)

/** A function that can also be serialized, for Spark and its kin. */
fun interface Score : Serializable {
    fun of(x: Double): Double
}

inline fun everyIndex(values: DoubleArray, body: (Int) -> Unit) {
    for (i in values.indices) body(i)
}

fun main() {
    val x = DoubleArray(1000) { it / 100.0 - 5 }
    val y = DoubleArray(x.size)

    val difference = engine.wrap { a: Long, b: Long -> a * a - b * b }
    check(difference(2, 3) == -5L)

    val logistic = engine.wrap(Score { 1 / (1 + exp(-it)) })
    expectLoop(line = 29) { engine.range(x.size).forEach { y[it] = logistic.of(x[it]) } }
    check(y[500] == 0.5)

    val clip = engine.wrap { values: DoubleArray ->
        everyIndex(values) { values[it] = values[it].coerceIn(-1.0, 1.0) }
    }
    expectLoop(line = 18) { clip(x) }
    check(x.first() == -1.0 && x.last() == 1.0)

    val loans = List(1000) { Loan(100.0 * it, 0.25) }
    expectLoop(line = 41) {
        engine.run {
            loans.forEach { it.due = if (it.amount > 500) it.amount * it.rate else 0.0 }
        }
    }
    check(loans[8].due == 200.0)
}

/** Prints a kernel's report, which must say that the loop on a line of this file runs in lanes. */
private fun expectLoop(line: Int, action: () -> Unit) {
    val report = Jit.observe(action).single()
    println(report)
    check(report.isNative && "The loop at Main.kt:$line runs in" in report.toString())
}
