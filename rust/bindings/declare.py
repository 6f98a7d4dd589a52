"""Writes the declarations for C, Cython and type checkers from what the built extension exports.

Run it with ``make headers``. A test fails if what is committed is out of date.
"""

import ctypes
import inspect
from pathlib import Path

import iclbound.bounds
from iclbound import formulas
from iclbound._core import bounds
from iclbound._support.adapters import ARRAY_FORMULAS, framework_signature

PACKAGE = Path(__file__).parents[2] / "python" / "iclbound"

ABOUT = """\
The functions of iclbound.bounds, with the same bits. `make headers` writes this file.

They need no GIL, and give NaN for bad input. NAME_loop is an inner loop as in a NumPy ufunc:
`data` points to each argument's doubles and then to the results, `steps` gives the bytes between
neighbours in each (0 repeats a value), `count` points to their number, and `unused` may be NULL.
"""

HEADER = """\
/*
{about}
Call iclbound_import() once in each file that includes this, while holding the GIL.
*/
#ifndef ICLBOUND_H
#define ICLBOUND_H

#include <Python.h>
#include <string.h>

{pointers}

static inline int iclbound_find_(PyObject *table, const char *name, const char *type, void *slot) {{
    PyObject *capsule = PyMapping_GetItemString(table, name);
    void *function = capsule ? PyCapsule_GetPointer(capsule, type) : NULL;
    Py_XDECREF(capsule);
    memcpy(slot, &function, sizeof function);
    return function != NULL;
}}

/* Returns 0, or -1 with a Python exception set. */
static inline int iclbound_import(void) {{
    PyObject *module = PyImport_ImportModule("iclbound.bounds");
    PyObject *table = module ? PyObject_GetAttrString(module, "__pyx_capi__") : NULL;
    int found = table != NULL;
{lookups}
    Py_XDECREF(table);
    Py_XDECREF(module);
    return found ? 0 : -1;
}}

#endif
"""


STUB = """\
# What a type checker sees of iclbound.{framework}. `make headers` writes this file.
# fmt: off
# ruff: noqa: E501
{imports}

{functions}"""


def stub(framework: str, array: str) -> str:
    functions = ""
    for name in ARRAY_FORMULAS:
        given = framework_signature(getattr(iclbound.bounds, name)).parameters.values()
        typed = inspect.Signature([each.replace(annotation="ArrayLike") for each in given])
        functions += f"def {name}{typed} -> {array}: ...\n".replace("'", "")
    imports = sorted(["from numpy.typing import ArrayLike", f"from {framework} import {array}"])
    return STUB.format(framework=framework, imports="\n".join(imports), functions=functions)


def signature(capsule: object) -> str:
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    return name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule).decode()


def parameter_names(name: str) -> list[str]:
    if name.endswith("_loop"):
        return ["data", "count", "steps", "unused"]
    arguments = formulas.get(f"bounds.{name}").arguments
    vectors = [argument.name for argument in arguments if argument.axes]
    numbers = [argument.name for argument in arguments if not argument.axes]
    return [*vectors, "count", *numbers] if vectors else numbers


def files() -> dict[Path, str]:
    """Return the text of each file."""
    pointers, lookups, cython = [], [], []
    for name, capsule in bounds.__pyx_capi__.items():
        whole = signature(capsule)
        result, types = whole.removesuffix(")").split(" (")
        named = zip(types.split(", "), parameter_names(name), strict=True)
        parameters = ", ".join(f"{kind} {key}".replace("* ", "*") for kind, key in named)
        pointers.append(f"static {result} (*iclbound_{name})({parameters});")
        lookups.append(
            f'    found = found && iclbound_find_(table, "{name}",\n'
            f'        "{whole}", &iclbound_{name});'
        )
        parameters = parameters.replace("double const", "const double")
        cython.append(f"cdef {result} {name}({parameters}) noexcept nogil\n")
    header = HEADER.format(about=ABOUT, pointers="\n".join(pointers), lookups="\n".join(lookups))
    comment = "".join(f"# {line}".rstrip() + "\n" for line in ABOUT.splitlines())
    return {
        PACKAGE / "include" / "iclbound.h": header,
        PACKAGE / "bounds.pxd": f"{comment}\n{''.join(cython)}",
        PACKAGE / "_support" / "jax_signatures.pyi": stub("jax", "Array"),
        PACKAGE / "_support" / "torch_signatures.pyi": stub("torch", "Tensor"),
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
