@file:JvmName("Main")

import kotlin.concurrent.thread
import kotlin.coroutines.*
import kotlin.properties.Delegates

// A calculator: a lexer as a sequence, a parser, and an evaluator that suspends for its variables.

sealed class Expr {
    data class Number(val value: Double) : Expr()
    data class Name(val name: String) : Expr()
    data class Binary(val operator: Operator, val left: Expr, val right: Expr) : Expr()
}

enum class Operator(val symbol: String, val power: Int, val apply: (Double, Double) -> Double) {
    PLUS("+", 1, Double::plus), MINUS("-", 1, Double::minus), TIMES("*", 2, Double::times), OVER("/", 2, Double::div);

    companion object {
        val bySymbol by lazy { values().associateBy { it.symbol } }
    }
}

fun tokens(text: String) = sequence {
    for (match in Regex("""\d+(\.\d+)?|\w+|\S""").findAll(text)) yield(match.value)
    yield("")
}

class Parser(text: String) {
    private val rest = tokens(text).iterator()
    private var next = rest.next()

    private fun take() = next.also { if (rest.hasNext()) next = rest.next() }

    fun parse(power: Int = 1): Expr {
        var left = when (val token = take()) {
            "(" -> parse().also { require(take() == ")") { "a bracket is open" } }
            else -> token.toDoubleOrNull()?.let(Expr::Number) ?: Expr.Name(token)
        }
        while (true) {
            val operator = Operator.bySymbol[next]?.takeIf { it.power >= power } ?: return left
            take()
            left = Expr.Binary(operator, left, parse(operator.power + 1))
        }
    }
}

val questions = java.util.ArrayDeque<Pair<String, Continuation<Double>>>()

suspend fun Expr.evaluate(): Double = when (this) {
    is Expr.Number -> value
    is Expr.Name -> suspendCoroutine { questions += name to it }
    is Expr.Binary -> operator.apply(left.evaluate(), right.evaluate())
}

inline fun <reified T> describe(items: List<Any>) = "${T::class.java.simpleName}: ${items.filterIsInstance<T>().size}"

fun main() {
    var last by Delegates.observable(0.0) { property, old, new -> println("${property.name}: $old -> %.3f".format(new)) }
    val variables = mapOf("width" to 2.5, "height" to 4.0)
    val parsed = listOf("width * (height - 1) / 7", "1 + 2 * 3", "depth", "(1 + 2").mapNotNull { text ->
        runCatching { Parser(text).parse() }.onFailure { println("$text: ${it.message}") }.getOrNull()
    }
    for (expr in parsed) {
        println(expr)
        suspend { expr.evaluate() }.startCoroutine(Continuation(EmptyCoroutineContext) { result ->
            result.fold({ last = it }, { println(it) })
        })
    }
    thread(name = "answers") {
        generateSequence { questions.poll() }.forEach { (name, asker) -> asker.resumeWith(runCatching { variables.getValue(name) }) }
    }.join()
    println(describe<Expr.Binary>(parsed))
    println((1..10).windowed(3, 2).map { it.sum() }.groupingBy { it % 4 }.eachCount().toSortedMap())
    println("""
        |${"naïve café".toUpperCase().toByteArray().joinToString("") { "%02x".format(it) }}
        |${kotlin.random.Random(3).nextInt(100)} ${Operator::symbol.name} ${"a,b\nc".reader().useLines { it.toList() }}""".trimMargin())
}
