//! The bounds for compiled code: C functions in capsules, which C, Cython and numba call, and
//! handlers for XLA. None needs the GIL, and each gives NaN for a point that is refused.

mod columns;
mod exceptions;
mod samples;
mod xla;

use std::array::from_fn;
use std::ffi::{CString, c_void};
use std::ptr::null;

use iclbound::Formula;
use pyo3::ffi::PyCapsule_New;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::subnormals::with_subnormals;
use columns::{Column, Precision, evaluate_columns};
use exceptions::quietly;
pub use samples::export_sample_functions;

/// As [`formulas!`], and each is also exported to compiled code and takes `out` and `where`.
macro_rules! exported_formulas {
    ($module:expr; $($name:ident: $formula:ident($($argument:ident),+);)+) => {$({
        #[pyfunction(pass_module)]
        #[pyo3(signature = ($($argument),+, out = None, r#where = None, /))]
        #[allow(clippy::too_many_arguments)]
        fn $name<'py>(
            module: &Bound<'py, PyModule>,
            $($argument: &Bound<'py, PyAny>,)+
            out: Option<&Bound<'py, PyAny>>,
            r#where: Option<&Bound<'py, PyAny>>,
        ) -> PyResult<Bound<'py, PyAny>> {
            let (name, arguments) = (stringify!($name), [$($argument),+]);
            $crate::formula::call_into::<_, $formula>(module, name, arguments, out, r#where)
        }
        $module.add_function(wrap_pyfunction!($name, $module)?)?;

        extern "C" fn scalar($($argument: f64),+) -> f64 {
            $crate::compiled::at_point::<_, $formula>(|| [$($argument),+])
        }
        $crate::compiled::export_formula::<_, $formula>($module, stringify!($name), scalar as _)?;
    })+};
}

/// The formula at one point, or NaN if it is refused.
///
/// The `arguments` come from a closure so that their array is made inside the guard. Copying one
/// in takes a wider load than the stores that made it, a stall as long as a third of a kl inverse.
#[inline(always)]
pub fn at_point<const N: usize, F: Formula<N>>(arguments: impl FnOnce() -> [f64; N]) -> f64 {
    let evaluate = || F::evaluate(arguments()).unwrap_or(f64::NAN);
    // Checking the flags takes 10 ns, too much for the quick formulas.
    if F::NANOSECONDS < 100 { with_subnormals(evaluate) } else { quietly(evaluate) }
}

/// Has the signature of a NumPy ufunc's inner loop: `N` inputs, then the output; steps in bytes.
///
/// # Safety
/// Each pointer in `data` must lead to `count` doubles, its step apart.
unsafe extern "C" fn strided<const N: usize, F: Formula<N>>(
    data: *const *mut u8,
    count: *const isize,
    steps: *const isize,
    _: *mut c_void,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let column = |which| Column::new(*data.add(which), *steps.add(which), Precision::F64);
        let (out, count) = (column(N), usize::try_from(*count).unwrap_or(0));
        evaluate_columns::<N, F>(from_fn(column), 0..count, &mut |start, values| {
            out.write(start, values, 0.0);
        });
    }
}

/// Exports the formula's `scalar` function as `name`, its loop as `name_loop`, and its handler.
pub fn export_formula<const N: usize, F: Formula<N>>(
    module: &Bound<PyModule>,
    name: &str,
    scalar: *mut c_void,
) -> PyResult<()> {
    const LOOP: &str = "void (char **, Py_ssize_t *, Py_ssize_t *, void *)";
    export_to_c(module, name, &format!("double ({})", ["double"; N].join(", ")), scalar)?;
    export_to_c(module, &format!("{name}_loop"), LOOP, strided::<N, F> as _)?;
    export_to_xla(module, name, xla::elementwise::<N, F> as _)?;
    table(module, "arguments")?.set_item(name, F::ARGUMENTS.map(|argument| argument.name))
}

/// Cython looks for a function in this table, and checks the `signature` that names its capsule.
fn export_to_c(
    module: &Bound<PyModule>,
    name: &str,
    signature: &str,
    function: *mut c_void,
) -> PyResult<()> {
    // A capsule borrows its name, and lasts as long as the process.
    let signature = CString::new(signature)?.into_raw();
    // SAFETY: the function and its name are never freed.
    let capsule = unsafe {
        Bound::from_owned_ptr_or_err(module.py(), PyCapsule_New(function, signature, None))
    };
    table(module, "__pyx_capi__")?.set_item(name, capsule?)
}

fn export_to_xla(module: &Bound<PyModule>, name: &str, handler: *mut c_void) -> PyResult<()> {
    // SAFETY: the handler is never freed.
    let capsule =
        unsafe { Bound::from_owned_ptr_or_err(module.py(), PyCapsule_New(handler, null(), None)) };
    table(module, "xla_handlers")?.set_item(name, capsule?)
}

/// The module's dictionary of this name, which starts empty.
fn table<'py>(module: &Bound<'py, PyModule>, name: &str) -> PyResult<Bound<'py, PyDict>> {
    if !module.hasattr(name)? {
        module.add(name, PyDict::new(module.py()))?;
    }
    Ok(module.getattr(name)?.cast_into()?)
}
