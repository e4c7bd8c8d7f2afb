String greeting = "Hello";

void main() {
    IO.print(greeting);
    IO.println(", " + List.of(1, 2).stream().map(n -> n * 2).toList());
    IO.println(IO.readln("Name? "));
    IO.println();
}
