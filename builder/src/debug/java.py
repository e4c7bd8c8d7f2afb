# Teaches gdb to print Java's values, to step through generated code, and to find the Java
# that called the kernel. It is part of each ELF file, and so always fits its layouts.

import re

import gdb
import gdb.unwinder

CLASS_NAME_OFFSET = 44
EXIT_FRAME_OFFSET = 24
CORE_BYTES = 64

GENERATED = "<generated>"
LIBRARY = r"^(java|javax|jdk|sun|com\.sun|ibrik)\."
PRIMITIVES = dict(zip("ZBCSIJFD", "boolean byte char short int long float double".split()))
BOXES = re.compile(r"java\.lang\.(Boolean|Byte|Character|Short|Integer|Long|Float|Double)$")


def architecture():
    return gdb.selected_inferior().architecture().name()


def is_thumb():
    return architecture().startswith("arm")


def is_mips():
    return architecture().startswith("mips")


def widen(address):
    address &= 0xFFFFFFFF
    return address | 0xFFFFFFFF << 32 if address >> 31 and is_mips() else address


def read(address, length):
    return bytes(gdb.selected_inferior().read_memory(widen(address), length)) if length else b""


def number(address, length=4):
    return int.from_bytes(read(address, length), "little")


def source_name(name):
    """Turns [[I into int[][]."""
    element = name.lstrip("[")
    if element == name:
        return name
    return PRIMITIVES.get(element, element[1:-1]) + "[]" * (len(name) - len(element))


def exact(reference):
    """A pointer to the object as what it is, not as what was declared."""
    address = widen(int(reference))
    text = number(number(address) + CLASS_NAME_OFFSET)
    name = source_name(read(text + 2, number(text, 2)).decode("utf-8", "replace"))
    return gdb.Value(address).cast(gdb.lookup_type("struct " + name).pointer())


def fields(instance):
    """Those of superclasses come first."""
    for field in instance.type.fields():
        if field.is_base_class:
            yield from fields(instance[field])
        else:
            yield field.name, instance[field]


def extends(struct, name):
    bases = (field.type for field in struct.fields() if field.is_base_class)
    return struct.tag == name or any(extends(base, name) for base in bases)


def elements(array):
    data = array.type.target()["data"]
    return gdb.Value(int(array) + data.bitpos // 8).cast(data.type.target().pointer())


def text_of(string, limit=None):
    members = dict(fields(string.dereference()))
    array, shift = exact(members["value"]), int(members.get("coder", 0))
    length = min(int(array["length"]), (limit or 1 << 30) << shift)
    return read(int(elements(array)), length).decode("utf-16-le" if shift else "latin-1", "replace")


class Plain:
    def __init__(self, shown):
        self.shown = shown

    def to_string(self):
        return self.shown


class String(Plain):
    def display_hint(self):
        return "string"


class Array:
    def __init__(self, array):
        self.array, self.length = array, int(array["length"])

    def to_string(self):
        return self.array.type.target().tag.replace("[]", "[%d]" % self.length, 1)

    def children(self):
        first = elements(self.array)
        return (("[%d]" % index, first[index]) for index in range(self.length))

    def display_hint(self):
        return "array"


class Instance:
    def __init__(self, pointer):
        self.pointer = pointer

    def to_string(self):
        return "%s@%#x" % (self.pointer.type.target().tag, int(self.pointer) & 0xFFFFFFFF)

    def children(self):
        return fields(self.pointer.dereference())


def object_printer(reference):
    pointer = exact(reference)
    struct = pointer.type.target()
    if struct.tag.endswith("[]"):
        return Array(pointer)
    if struct.tag == "java.lang.String":
        limit = gdb.parameter("print elements")
        return String(text_of(pointer, limit and limit + 1))
    members = dict(reversed(list(fields(pointer.dereference()))))
    if BOXES.match(struct.tag) and "value" in members:
        return Plain(members["value"])
    if extends(struct, "java.lang.Enum") and "name" in members:
        return Plain(text_of(exact(members["name"])))
    return Instance(pointer)


def is_java(struct):
    is_struct = struct.code == gdb.TYPE_CODE_STRUCT and struct.tag
    return is_struct and (struct.tag.endswith("[]") or extends(struct, "java.lang.Object"))


def printer(value):
    of_type = value.type.strip_typedefs()
    try:
        if of_type.code == gdb.TYPE_CODE_PTR and is_java(of_type.target()):
            return object_printer(value) if int(value) else Plain("null")
        if is_java(of_type) and value.address is not None:
            return object_printer(value.address)
        if of_type.name == "byte":
            return Plain(str(int(value)))
    except (gdb.error, KeyError):
        # Not set yet, or moving: gdb shows the bare address.
        pass
    return None


class Exact(gdb.Function):
    """$exact(REFERENCE): the object as its own class, with all of that class's fields."""

    def invoke(self, reference):
        return exact(reference)


class Text(gdb.Function):
    """$text(STRING): the characters of a Java string, for use with $_streq."""

    def invoke(self, reference):
        return text_of(exact(reference)) if int(reference) else "null"


class FrameId:
    def __init__(self, sp, pc):
        self.sp, self.pc = sp, pc


class KernelUnwinder(gdb.unwinder.Unwinder):
    """The caller of the kernel is in the running thread's exit frame, whatever stack is in use."""

    def __call__(self, frame):
        pc = frame.read_register("pc")
        end = symbol("__image_start" if is_thumb() else "__rodata_start")
        if frame.level() > 0 or not symbol("__text_start") <= int(pc) < end:
            return None
        try:
            thread = number(symbol("IBRIK_CORES") + CORE_BYTES * (gdb.selected_thread().num - 1))
            exit_frame = thread and number(thread + EXIT_FRAME_OFFSET)
        except gdb.MemoryError:
            return None
        if not exit_frame:
            return None
        sp = frame.read_register("sp")
        caller = frame.create_unwind_info(FrameId(gdb.Value(widen(exit_frame)).cast(sp.type), pc))
        for name, register, offset in ("sp", sp, 0), ("pc", pc, 4):
            saved = gdb.Value(widen(number(exit_frame + offset) & ~1))
            caller.add_saved_register(name, saved.cast(register.type))
        if is_thumb():
            # gdb reads it to tell that the caller is Thumb code.
            caller.add_saved_register("xpsr", frame.read_register("xpsr"))
        return caller


def symbol(name, known={}):
    if name not in known:
        known[name] = int(gdb.parse_and_eval("(unsigned long long) &" + name))
    return known[name]


class StepOnwards(gdb.Command):
    """Steps on until the program's own code is reached. `step` does this when it ends."""

    hit_breakpoint = False

    def on_stop(self, event):
        self.hit_breakpoint = isinstance(event, (gdb.BreakpointEvent, gdb.SignalEvent))

    def invoke(self, argument, from_tty):
        def is_generated():
            source = gdb.selected_frame().find_sal().symtab
            return source is not None and source.filename.endswith(GENERATED)

        def in_library():
            return re.match(LIBRARY, gdb.selected_frame().name() or "")

        def quietly(command):
            gdb.execute("with suppress-cli-notifications on -- " + command, to_string=True)
            return not self.hit_breakpoint

        if not gdb.selected_thread() or self.hit_breakpoint or not is_generated():
            return
        while is_generated() and quietly("step"):
            # A stub jumps, so gdb does not see the call that it should skip.
            if in_library() and not is_generated() and quietly("finish") and not in_library():
                quietly("step")
        frame = gdb.selected_frame()
        if frame.function() and frame.pc() == frame.block().start and not self.hit_breakpoint:
            # Nor does it see a prologue to pass.
            quietly("advance *%d" % (frame.find_sal().last + 1))
        gdb.execute("frame")


gdb.current_objfile().pretty_printers.append(printer)
gdb.unwinder.register_unwinder(gdb.current_objfile(), KernelUnwinder("ibrik"), replace=True)
Exact("exact")
Text("text")
gdb.events.stop.connect(StepOnwards("step-onwards", gdb.COMMAND_RUNNING).on_stop)
gdb.execute("define hookpost-step\nstep-onwards\nend")
gdb.execute("skip -rfunction " + LIBRARY.replace("\\.", "[.]"), to_string=True)
gdb.execute("set print max-depth 2")
