//! The Node-API boundary. The addon exports `names`, the bindings' names joined by commas, and
//! `open()`, which starts an instance and returns its function `(index, ...arguments)`.
//!
//! Nothing here runs JavaScript, so no call can begin inside another.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::ptr::{self, null, null_mut};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{LazyLock, Once};

use napi_sys::{self as sys, TypedarrayType, ValueType, napi_callback_info, napi_env, napi_value};

use super::instance::{Instance, report_panics};
use super::value::{Argument, MAX_ARGUMENTS};
use super::{Binding, Fault, Value};

static BINDINGS: LazyLock<Vec<&Binding>> =
    LazyLock::new(|| inventory::iter::<Binding>.into_iter().collect());

type Callback = unsafe extern "C" fn(napi_env, napi_callback_info) -> napi_value;

/// Calls a function of Node-API, and returns early if it fails.
macro_rules! node {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: each use passes the environment and values of the callback that is running, and
        // pointers to memory of the size that Node-API documents for the function.
        if unsafe { sys::$function($($argument),*) } != sys::Status::napi_ok {
            return Err(Fault::Fatal(concat!(stringify!($function), " failed").into()));
        }
    };
}

/// The environment of a running callback. Like the values made with it, it never outlives that.
#[derive(Clone, Copy)]
struct Env(napi_env);

/// Node calls this once in each thread that loads the addon.
#[unsafe(no_mangle)]
unsafe extern "C" fn napi_register_module_v1(env: napi_env, exports: napi_value) -> napi_value {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(|| {
        report_panics();
        // SAFETY: no function of Node-API has been called yet, and the library is never closed.
        std::mem::forget(unsafe { sys::setup() });
    });
    Env(env).answer(|env| {
        let names = Vec::from_iter(BINDINGS.iter().map(|binding| binding.name)).join(",");
        env.set(exports, c"names", env.write(&Value::Text(names))?)?;
        env.set(exports, c"open", env.function(open, null_mut())?)?;
        Ok(exports)
    })
}

unsafe extern "C" fn open(env: napi_env, _: napi_callback_info) -> napi_value {
    Env(env).answer(|env| {
        let instance = Box::into_raw(Box::new(Instance::new())).cast();
        let function = env.function(call, instance)?;
        node!(napi_add_finalizer(env.0, function, instance, Some(close), null_mut(), null_mut()));
        Ok(function)
    })
}

/// Runs when an instance's function has been collected, or its thread ends.
unsafe extern "C" fn close(_: napi_env, instance: *mut c_void, _: *mut c_void) {
    // SAFETY: `open` made the pointer from a box, and its only other user can be called no more.
    unsafe { Box::from_raw(instance.cast::<Instance>()) }.end();
}

unsafe extern "C" fn call(env: napi_env, info: napi_callback_info) -> napi_value {
    Env(env).answer(|env| {
        let (mut given, mut data) = ([null_mut(); 1 + MAX_ARGUMENTS], null_mut());
        let mut count = given.len();
        node!(napi_get_cb_info(env.0, info, &mut count, given.as_mut_ptr(), null_mut(), &mut data));
        // SAFETY: `open` gave this function an instance that lives as long as it does, and a
        // JavaScript function cannot leave its thread.
        let instance = unsafe { &*data.cast::<Instance>() };
        env.write(&instance.run(|| {
            let values = given.iter().take(count).map(|&value| env.read(value));
            let values = values.collect::<Result<Vec<_>, _>>()?;
            let binding = values.first().and_then(usize::read).and_then(|at| BINDINGS.get(at));
            (binding.ok_or_else(Fault::wrong_type)?.run)(&values[1..])
        })?)
    })
}

impl Env {
    fn answer(self, work: impl FnOnce(Self) -> Result<napi_value, Fault>) -> napi_value {
        work(self).unwrap_or_else(|fault| {
            // If even this fails, Node has an exception pending or is ending the thread.
            let _ = self.throw(fault);
            null_mut()
        })
    }

    /// As from WebAssembly, a refusal is thrown as a string and anything else as an object.
    fn throw(self, fault: Fault) -> Result<(), Fault> {
        let mut thrown = null_mut();
        match fault {
            Fault::Refused(failure) => thrown = self.write(&Value::Text(failure.encode()))?,
            Fault::Fatal(reason) => {
                let message = self.write(&Value::Text(reason))?;
                node!(napi_create_error(self.0, null_mut(), message, &mut thrown));
            }
        }
        node!(napi_throw(self.0, thrown));
        Ok(())
    }

    fn function(self, callback: Callback, data: *mut c_void) -> Result<napi_value, Fault> {
        let mut function = null_mut();
        node!(napi_create_function(self.0, null(), 0, Some(callback), data, &mut function));
        Ok(function)
    }

    fn set(self, object: napi_value, name: &CStr, value: napi_value) -> Result<(), Fault> {
        node!(napi_set_named_property(self.0, object, name.as_ptr(), value));
        Ok(())
    }

    fn read(self, value: napi_value) -> Result<Value, Fault> {
        let (mut kind, mut flag, mut number) = (0, false, 0.0);
        node!(napi_typeof(self.0, value, &mut kind));
        Ok(match kind {
            ValueType::napi_undefined | ValueType::napi_null => Value::Absent,
            ValueType::napi_boolean => {
                node!(napi_get_value_bool(self.0, value, &mut flag));
                Value::Flag(flag)
            }
            ValueType::napi_number => {
                node!(napi_get_value_double(self.0, value, &mut number));
                Value::Number(number)
            }
            ValueType::napi_string => Value::Text(self.read_text(value)?),
            _ => Value::Bytes(self.read_bytes(value)?),
        })
    }

    fn read_text(self, value: napi_value) -> Result<String, Fault> {
        let mut length = 0;
        node!(napi_get_value_string_utf8(self.0, value, null_mut(), 0, &mut length));
        // Node adds a zero byte.
        let mut text = vec![0_u8; length + 1];
        let start = text.as_mut_ptr().cast();
        node!(napi_get_value_string_utf8(self.0, value, start, text.len(), &mut length));
        text.truncate(length);
        String::from_utf8(text).map_err(|_| Fault::wrong_type())
    }

    /// Copies the bytes without ever making a slice of them, since another thread may be writing.
    fn read_bytes(self, value: napi_value) -> Result<Vec<u8>, Fault> {
        let (mut is_array, mut is_private) = (false, false);
        node!(napi_is_typedarray(self.0, value, &mut is_array));
        let (mut kind, mut length, mut start, mut buffer) = (-1, 0, null_mut(), null_mut());
        if is_array {
            let (kind, length, start, buffer) = (&mut kind, &mut length, &mut start, &mut buffer);
            node!(napi_get_typedarray_info(self.0, value, kind, length, start, buffer, null_mut()));
        }
        if kind != TypedarrayType::uint8_array {
            return Err(Fault::wrong_type());
        }
        // False for a SharedArrayBuffer.
        node!(napi_is_arraybuffer(self.0, buffer, &mut is_private));
        let (start, mut bytes) = (start.cast::<u8>(), Vec::new());
        bytes.try_reserve_exact(length).map_err(|_| Fault::Fatal("memory ran out".into()))?;
        // SAFETY: `start` has `length` bytes. Only JavaScript on this thread could detach or shrink
        // their buffer, and a shared one can only grow. `bytes` has room for them.
        unsafe {
            if is_private && length > 0 {
                ptr::copy_nonoverlapping(start, bytes.as_mut_ptr(), length);
                bytes.set_len(length);
            } else {
                let load = |at| AtomicU8::from_ptr(start.add(at)).load(Ordering::Relaxed);
                bytes.extend((0..length).map(load));
            }
        }
        Ok(bytes)
    }

    fn write(self, value: &Value) -> Result<napi_value, Fault> {
        let mut result = null_mut();
        match value {
            Value::Absent => node!(napi_get_undefined(self.0, &mut result)),
            Value::Flag(flag) => node!(napi_get_boolean(self.0, *flag, &mut result)),
            Value::Number(number) => node!(napi_create_double(self.0, *number, &mut result)),
            Value::Text(text) => {
                let (start, length) = (text.as_ptr().cast(), text.len().cast_signed());
                node!(napi_create_string_utf8(self.0, start, length, &mut result));
            }
            Value::Bytes(bytes) => {
                let (kind, length) = (TypedarrayType::uint8_array, bytes.len());
                let (mut start, mut buffer) = (null_mut(), null_mut());
                node!(napi_create_arraybuffer(self.0, length, &mut start, &mut buffer));
                if length > 0 {
                    // SAFETY: the buffer is new, and has `length` bytes.
                    unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), start.cast(), length) };
                }
                node!(napi_create_typedarray(self.0, kind, length, buffer, 0, &mut result));
            }
        }
        Ok(result)
    }
}
