#include "probe/python_exception.h"

#include "probe/elf/object.h"
#include "probe/process.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Its place in sys.flags. */
    INSPECT_FLAG = 1,
    MAX_TUPLE_DEPTH = 3,
};

typedef struct python_object object;
typedef int audit_hook(const char *event, object *arguments, void *data);

/* Nothing here depends on how a version lays out its objects. */
/* clang-format off */
#define PYTHON_FUNCTIONS(FUNCTION) \
    FUNCTION(int, Py_AddPendingCall, int (*)(void *), void *) \
    FUNCTION(void, Py_DecRef, object *) \
    FUNCTION(void, PyErr_Clear, void) \
    FUNCTION(object *, PyEval_GetFrame, void) \
    FUNCTION(const char *, PyExceptionClass_Name, object *) \
    FUNCTION(long, PyLong_AsLong, object *) \
    FUNCTION(object *, PyObject_CallMethod, object *, const char *, const char *, ...) \
    FUNCTION(object *, PyObject_GetAttrString, object *, const char *) \
    FUNCTION(object *, PyObject_Str, object *) \
    FUNCTION(object *, PyObject_Type, object *) \
    FUNCTION(int, PySys_AddAuditHook, audit_hook *, void *) \
    FUNCTION(object *, PySys_GetObject, const char *) \
    FUNCTION(object *, PyTuple_GetItem, object *, ssize_t) \
    FUNCTION(ssize_t, PyTuple_Size, object *) \
    FUNCTION(const char *, PyUnicode_AsUTF8, object *)

#define PYTHON_DATA(DATUM) \
    DATUM(object, PyBool_Type) \
    DATUM(object, PyBytes_Type) \
    DATUM(object, PyFloat_Type) \
    DATUM(object, PyLong_Type) \
    DATUM(object, PyTraceBack_Type) \
    DATUM(object, PyTuple_Type) \
    DATUM(object, PyType_Type) \
    DATUM(object, PyUnicode_Type) \
    DATUM(object, PyWrapperDescr_Type) \
    DATUM(object, _Py_NoneStruct) \
    DATUM(object *, PyExc_BaseException)

#define FUNCTION_FIELD(result, name, ...) result (*name)(__VA_ARGS__);
#define DATUM_FIELD(type, name) type *name;
/* clang-format on */

static struct {
    PYTHON_FUNCTIONS(FUNCTION_FIELD)
    PYTHON_DATA(DATUM_FIELD)
} python;

static bool find_interface(void)
{
    bool is_whole = true;
#define FIND_DATUM(type, name) \
    is_whole &= (python.name = (__typeof__(python.name))rw_objects_find(#name)) != NULL;
#define FIND_FUNCTION(result, name, ...) FIND_DATUM(result, name)
    PYTHON_FUNCTIONS(FIND_FUNCTION)
    PYTHON_DATA(FIND_DATUM)
    return is_whole;
}

/* The instance keeps its type alive. */
static object *type_of(object *instance)
{
    object *type = instance ? python.PyObject_Type(instance) : NULL;
    python.Py_DecRef(type);
    return type;
}

/* These two give a new reference, or NULL with no error set. */
static object *attribute_of(object *owner, const char *name)
{
    object *value = owner ? python.PyObject_GetAttrString(owner, name) : NULL;
    python.PyErr_Clear();
    return value;
}

/* Through a built-in class's own descriptor, which a subclass cannot override. */
static object *field_of(object *instance, object *base, const char *name)
{
    object *descriptor = attribute_of(base, name);
    object *value = descriptor ? python.PyObject_CallMethod(descriptor, "__get__", "(O)", instance) : NULL;
    python.PyErr_Clear();
    python.Py_DecRef(descriptor);
    return value;
}

/* Whether it can be printed without any code of the program's. NOLINTNEXTLINE(misc-no-recursion) */
static bool is_plain(object *value, int depth)
{
    const object *type = type_of(value);
    if (type != python.PyTuple_Type)
        return value == python._Py_NoneStruct || type == python.PyUnicode_Type ||
               type == python.PyLong_Type || type == python.PyFloat_Type || type == python.PyBytes_Type ||
               type == python.PyBool_Type;
    bool are_all_plain = depth < MAX_TUPLE_DEPTH;
    for (ssize_t index = 0; are_all_plain && index < python.PyTuple_Size(value); index++)
        are_all_plain = is_plain(python.PyTuple_GetItem(value, index), depth + 1);
    return are_all_plain;
}

static bool has_plain_field(object *exception, object *base, const char *name)
{
    object *value = field_of(exception, base, name);
    bool is_safe = is_plain(value, 0);
    python.Py_DecRef(value);
    return is_safe;
}

/* The class that its `__str__` is built into, if any. It lives as long as the exception. */
static object *find_message_class(object *exception)
{
    object *type = type_of(exception);
    object *method = type_of(type) == python.PyType_Type ? attribute_of(type, "__str__") : NULL;
    object *owner =
        type_of(method) == python.PyWrapperDescr_Type ? attribute_of(method, "__objclass__") : NULL;
    python.Py_DecRef(owner);
    python.Py_DecRef(method);
    return owner;
}

static bool has_plain_message(object *exception)
{
    /* What each class prints beside its arguments. */
    static const struct {
        const char *symbol;
        const char *fields[5];
    } CLASSES[] = {
        {"PyExc_BaseException", {0}},
        {"PyExc_AttributeError", {0}},
        {"PyExc_ImportError", {0}},
        {"PyExc_KeyError", {0}},
        {"PyExc_NameError", {0}},
        {"PyExc_OSError", {"errno", "strerror", "filename", "filename2"}},
        {"PyExc_SyntaxError", {"msg"}},
        {"PyExc_UnicodeDecodeError", {"encoding", "reason"}},
        {"PyExc_UnicodeEncodeError", {"encoding", "reason"}},
    };
    object *owner = find_message_class(exception);
    for (size_t index = 0; owner && index < sizeof CLASSES / sizeof *CLASSES; index++) {
        object *const *known = rw_objects_find(CLASSES[index].symbol);
        if (!known || *known != owner)
            continue;
        bool is_safe = has_plain_field(exception, *python.PyExc_BaseException, "args");
        for (const char *const *field = CLASSES[index].fields; *field; field++)
            is_safe = is_safe && has_plain_field(exception, owner, *field);
        return is_safe;
    }
    return false;
}

/* Takes the reference. A long path loses its start, and any other text its end. */
static void copy_string(char *field, size_t field_bytes, object *string, bool is_path)
{
    const char *text = string ? python.PyUnicode_AsUTF8(string) : NULL;
    size_t length = text ? strlen(text) : 0;
    if (text)
        rw_copy_text(field, field_bytes,
                     is_path && length >= field_bytes ? text + length - field_bytes + 1 : text);
    python.PyErr_Clear();
    python.Py_DecRef(string);
}

static void copy_frame(struct rw_python_frame *copy, object *traceback)
{
    object *line = attribute_of(traceback, "tb_lineno");
    object *frame = attribute_of(traceback, "tb_frame");
    object *code = attribute_of(frame, "f_code");
    copy->line = type_of(line) == python.PyLong_Type ? (int32_t)python.PyLong_AsLong(line) : 0;
    copy_string(copy->function, sizeof copy->function, attribute_of(code, "co_name"), false);
    copy_string(copy->file, sizeof copy->file, attribute_of(code, "co_filename"), true);
    python.Py_DecRef(code);
    python.Py_DecRef(frame);
    python.Py_DecRef(line);
}

/* The entry keeps the next one alive. NULL after the innermost. */
static object *next_entry(object *traceback)
{
    object *next = attribute_of(traceback, "tb_next");
    python.Py_DecRef(next);
    return type_of(next) == python.PyTraceBack_Type ? next : NULL;
}

static void copy_traceback(struct rw_python_exception *copy, object *traceback)
{
    object *first = type_of(traceback) == python.PyTraceBack_Type ? traceback : NULL;
    size_t depth = 0;
    for (object *entry = first; entry; entry = next_entry(entry))
        depth++;
    for (object *entry = first; entry && depth > 0; entry = next_entry(entry)) {
        if (--depth < RW_PYTHON_FRAMES)
            copy_frame(&copy->frames[depth], entry);
    }
}

/* An extension may print an exception and go on, and so does the prompt of `python -i`. */
static bool is_exiting(void)
{
    if (syscall(SYS_gettid) != getpid() || python.PyEval_GetFrame() || python.PySys_GetObject("ps1"))
        return false;
    object *flags = python.PySys_GetObject("flags");
    object *inspect = flags ? python.PyTuple_GetItem(flags, INSPECT_FLAG) : NULL;
    return type_of(inspect) == python.PyLong_Type && python.PyLong_AsLong(inspect) == 0;
}

static void publish(struct rw_segment *segment, object *exception, object *traceback)
{
    struct rw_python_exception *copy = segment->python_exception;
    rw_copy_text(copy->type, sizeof copy->type, python.PyExceptionClass_Name(type_of(exception)));
    if (has_plain_message(exception))
        copy_string(copy->message, sizeof copy->message, python.PyObject_Str(exception), false);
    copy_traceback(copy, traceback);
    /* A reader that sees this also sees the rest. */
    __atomic_store_n(&segment->header.has_python_exception, 1, __ATOMIC_RELEASE);
}

/* The event has the hook, the exception's type, the exception and its traceback. */
static int on_audit_event(const char *event, object *arguments, void *unused)
{
    (void)unused;
    struct rw_segment *segment = rw_process_segment;
    if (strcmp(event, "sys.excepthook") != 0 || !segment || segment->header.has_python_exception)
        return 0;
    if (python.PyTuple_Size(arguments) == 4 && is_exiting())
        publish(segment, python.PyTuple_GetItem(arguments, 2), python.PyTuple_GetItem(arguments, 3));
    python.PyErr_Clear();
    return 0;
}

/* Python calls it between two instructions of the main thread. The program's own audit hooks may refuse. */
static int add_audit_hook(void *unused)
{
    (void)unused;
    if (python.PySys_AddAuditHook(on_audit_event, NULL) != 0)
        python.PyErr_Clear();
    return 0;
}

/* The first object is the program. */
static bool check_program(const struct rw_object *program, void *is_python)
{
    *(bool *)is_python =
        rw_object_imports(program, "Py_BytesMain") || rw_object_find(program, "Py_BytesMain");
    return true;
}

void rw_python_watch_exceptions(void)
{
    /* A program that embeds the interpreter need not exit when its script fails. */
    bool is_python = false;
    rw_objects_visit(check_program, &is_python);
    if (is_python && find_interface())
        python.Py_AddPendingCall(add_audit_hook, NULL);
}
