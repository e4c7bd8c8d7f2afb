import scala.annotation.tailrec
import scala.collection.immutable.{Queue, TreeMap}
import scala.collection.mutable
import scala.concurrent._
import scala.concurrent.duration._
import scala.language.reflectiveCalls
import scala.reflect.ClassTag
import scala.util.{Failure, Success, Try}

/** A bank's ledger, replayed from its events. */
object Main extends App {
  object Kind extends Enumeration { val Current, Savings = Value }

  sealed trait Event
  case class Opened(account: Symbol, kind: Kind.Value) extends Event
  case class Moved(from: Option[Symbol], to: Symbol, amount: BigDecimal) extends Event

  trait Show[A] { def apply(value: A): String }
  implicit val showMoney: Show[BigDecimal] = new Show[BigDecimal] { def apply(value: BigDecimal) = f"$value%,10.2f" }
  implicit class Shown[A](value: A)(implicit show: Show[A]) { def shown: String = show(value) }
  implicit val byName: Ordering[Symbol] = Ordering.by(_.name)

  val Open = """open (\w+) (\w+)""".r
  val Move = """(\w+)?> (\w+) ([\d.]+)""".r

  def parse(line: String): Try[Event] = Try(line match {
    case Open(name, kind) => Opened(Symbol(name), Kind.withName(kind))
    case Move(from, to, amount) => Moved(Option(from).map(Symbol(_)), Symbol(to), BigDecimal(amount))
  })

  @tailrec
  def replay(events: Queue[Event], ledger: TreeMap[Symbol, BigDecimal]): TreeMap[Symbol, BigDecimal] = events.dequeueOption match {
    case None => ledger
    case Some((Opened(account, _), rest)) => replay(rest, ledger + (account -> BigDecimal(0)))
    case Some((Moved(from, to, amount), rest)) =>
      replay(rest, ledger ++ from.map(it => it -> (ledger(it) - amount)) + (to -> (ledger(to) + amount)))
  }

  def twice[A: ClassTag](value: A): Array[A] = Array.fill(2)(value)

  val text = "open shop Current\nopen fund Savings\n> shop 1250.10\nshop> fund 99.95\nopen loan Risky\nnonsense"
  val events = io.Source.fromString(text).getLines().map(parse).flatMap {
    case Success(event) => Some(event)
    case Failure(problem) => println(problem); None
  }.to[Queue]
  events.foreach(println)
  for ((account, balance) <- replay(events, TreeMap.empty)) println(s"${account.name.padTo(6, '.')}${balance.shown}")

  import ExecutionContext.Implicits.global
  lazy val growth: Stream[BigInt] = BigInt(1) #:: growth.map(_ * 21)
  println(Await.result(Future.traverse(List(5, 10, 20))(years => Future(growth(years))), 10.minutes))
  println((1 to 1000).par.filter(_ % 7 == 0).map(_.toLong).sum)
  println(Vector.tabulate(40)(_ * 3).grouped(9).map(_.last).toList.zipWithIndex.groupBy(_._1 % 2).toList.sortBy(_._1))
  println(mutable.LinkedHashMap("a" -> twice(1.5).toList, "b" -> twice("x").toList) + ("c" -> Nil))
  val structural: { def total(rate: Int): Int } = new { def total(rate: Int) = rate * events.size }
  println(structural.total(3))
}
