//! The Node-API boundary. The addon exports `names`, the bindings' names joined by commas, and
//! `open()`, which starts an instance and returns its function `(index, arguments)`.
//!
//! Nothing here runs JavaScript, so no call can begin inside another.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::ptr::{self, null, null_mut};
use std::sync::{LazyLock, Once};

use napi_sys::{self as sys, TypedarrayType, napi_callback_info, napi_env, napi_value};

use super::instance::{Instance, report_panics};
use super::{Binding, Fault};

static BINDINGS: LazyLock<Vec<&Binding>> =
    LazyLock::new(|| inventory::iter::<Binding>.into_iter().collect());

type Callback = unsafe extern "C" fn(napi_env, napi_callback_info) -> napi_value;

/// Calls a function of Node-API, and returns early if it fails.
macro_rules! node {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: each use passes the environment and values of the callback that is running, and
        // pointers to memory of the size that Node-API documents for the function.
        if unsafe { sys::$function($($argument),*) } != sys::Status::napi_ok {
            return Err(concat!(stringify!($function), " failed").into());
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
        env.set(exports, c"names", env.text(&names)?)?;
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
        let (mut given, mut data) = ([null_mut(); 2], null_mut());
        let mut count = given.len();
        node!(napi_get_cb_info(env.0, info, &mut count, given.as_mut_ptr(), null_mut(), &mut data));
        // SAFETY: `open` gave this function an instance that lives as long as it does, and a
        // JavaScript function cannot leave its thread.
        let instance = unsafe { &*data.cast::<Instance>() };
        env.bytes(&instance.run(|| {
            let mut index = 0;
            node!(napi_get_value_uint32(env.0, given[0], &mut index));
            let binding = BINDINGS.get(index as usize).ok_or("there is no such binding")?;
            Ok((binding.run)(&env.read_bytes(given[1])?))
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

    fn throw(self, fault: Fault) -> Result<(), Fault> {
        let (message, mut error) = (self.text(&fault)?, null_mut());
        node!(napi_create_error(self.0, null_mut(), message, &mut error));
        node!(napi_throw(self.0, error));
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

    /// Copies a `Uint8Array`. One on shared memory is refused, since another thread may be writing.
    fn read_bytes(self, value: napi_value) -> Result<Vec<u8>, Fault> {
        let (mut kind, mut length, mut start, mut buffer) = (-1, 0, null_mut(), null_mut());
        let mut is_private = false;
        node!(napi_get_typedarray_info(
            self.0,
            value,
            &mut kind,
            &mut length,
            &mut start,
            &mut buffer,
            null_mut()
        ));
        node!(napi_is_arraybuffer(self.0, buffer, &mut is_private));
        if kind != TypedarrayType::uint8_array || !is_private {
            return Err("the arguments have the wrong type".into());
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|_| "memory ran out")?;
        if length > 0 {
            // SAFETY: `start` has `length` bytes, which only JavaScript on this thread could change.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(start.cast(), length) });
        }
        Ok(bytes)
    }

    fn text(self, text: &str) -> Result<napi_value, Fault> {
        let (start, length, mut string) =
            (text.as_ptr().cast(), text.len().cast_signed(), null_mut());
        node!(napi_create_string_utf8(self.0, start, length, &mut string));
        Ok(string)
    }

    fn bytes(self, bytes: &[u8]) -> Result<napi_value, Fault> {
        let (kind, length) = (TypedarrayType::uint8_array, bytes.len());
        let (mut start, mut buffer, mut array) = (null_mut(), null_mut(), null_mut());
        node!(napi_create_arraybuffer(self.0, length, &mut start, &mut buffer));
        if length > 0 {
            // SAFETY: the buffer is new, and has `length` bytes.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), start.cast(), length) };
        }
        node!(napi_create_typedarray(self.0, kind, length, buffer, 0, &mut array));
        Ok(array)
    }
}
