//! oneDNN's objects, owned.
//!
//! The unsafe calls are sound for one reason: each `Raw` comes from a live [`Object`] of the kind
//! that the function takes, and the [`Cpu`] outlives all that is made on it.

use std::{
    ffi::{CStr, CString, c_int},
    ptr::{null, null_mut, without_provenance_mut},
    slice,
};

use anyhow::{Result, bail, ensure};
use bench_worker::unsupported;

use crate::api::*;

pub fn check(status: Status) -> Result<()> {
    match status {
        SUCCESS => Ok(()),
        UNIMPLEMENTED => unsupported("oneDNN has no implementation of this problem on this CPU"),
        _ => bail!("oneDNN says {:?}", unsafe {
            CStr::from_ptr(dnnl_status2str(status))
        }),
    }
}

type Destroy = unsafe extern "C" fn(Raw) -> Status;

pub struct Object(pub Raw, Destroy);

impl Object {
    pub fn new(destroy: Destroy, create: impl FnOnce(*mut Raw) -> Status) -> Result<Self> {
        let mut made = null_mut();
        check(create(&mut made))?;
        Ok(Self(made, destroy))
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        unsafe { self.1(self.0) };
    }
}

pub fn dims(values: impl IntoIterator<Item = i64>) -> Dims {
    let mut values = values.into_iter();
    Dims::default().map(|unused| values.next().unwrap_or(unused))
}

/// A memory descriptor. The tag is in oneDNN's letters, or is `any`.
pub fn layout(shape: &[usize], dtype: Dtype, tag: &str) -> Result<Object> {
    let (rank, extents) = (shape.len() as c_int, dims(shape.iter().map(|&n| n as i64)));
    ensure!(shape.len() <= extents.len(), "too many axes for oneDNN");
    let letters = CString::new(tag)?;
    Object::new(dnnl_memory_desc_destroy, |made| unsafe {
        if tag == "any" {
            dnnl_memory_desc_create_with_tag(made, rank, &extents, dtype, ANY_TAG)
        } else {
            dnnl_memory_desc_create_with_string_tag(made, rank, &extents, dtype, letters.as_ptr())
        }
    })
}

pub fn row_major(shape: &[usize], dtype: Dtype) -> Result<Object> {
    let tag = String::from_iter(('a'..).take(shape.len()));
    layout(shape, dtype, &tag)
}

/// With a buffer from oneDNN's own allocator, and so with its alignment.
pub struct Memory {
    object: Object,
    layout: Raw,
    data: Raw,
}

impl Memory {
    pub fn bytes(&mut self) -> &mut [u8] {
        let size = unsafe { dnnl_memory_desc_get_size(self.layout) };
        unsafe { slice::from_raw_parts_mut(self.data.cast(), size) }
    }

    pub fn floats(&mut self) -> &mut [f32] {
        unsafe { self.bytes().align_to_mut().1 }
    }

    pub fn argument(&self, role: c_int) -> Argument {
        let memory = self.object.0;
        Argument { role, memory }
    }
}

/// A primitive descriptor.
pub struct Plan(Object);

impl Plan {
    pub fn new(create: impl FnOnce(*mut Raw) -> Status) -> Result<Self> {
        Object::new(dnnl_primitive_desc_destroy, create).map(Self)
    }

    /// The one that oneDNN has settled on, which lives as long as the plan.
    pub fn layout(&self, role: c_int) -> Raw {
        unsafe { dnnl_primitive_desc_query_md(self.0.0, QUERY_ARGUMENT, role) }
    }

    pub fn implementation(&self) -> Result<&CStr> {
        let mut name = null::<std::ffi::c_char>();
        let result = (&raw mut name).cast();
        check(unsafe { dnnl_primitive_desc_query(self.0.0, QUERY_IMPLEMENTATION, 0, result) })?;
        Ok(unsafe { CStr::from_ptr(name) })
    }

    pub fn primitive(&self) -> Result<Object> {
        Object::new(dnnl_primitive_destroy, |made| unsafe {
            dnnl_primitive_create(made, self.0.0)
        })
    }
}

pub struct Cpu {
    stream: Object,
    pub engine: Object,
}

impl Cpu {
    pub fn open() -> Result<Self> {
        let engine = Object::new(dnnl_engine_destroy, |made| unsafe {
            dnnl_engine_create(made, CPU, 0)
        })?;
        let stream = Object::new(dnnl_stream_destroy, |made| unsafe {
            dnnl_stream_create(made, engine.0, IN_ORDER)
        })?;
        Ok(Self { stream, engine })
    }

    pub fn execute(&self, primitive: &Object, arguments: &[Argument]) -> Result<()> {
        let (stream, count) = (self.stream.0, arguments.len() as c_int);
        check(unsafe { dnnl_primitive_execute(primitive.0, stream, count, arguments.as_ptr()) })?;
        check(unsafe { dnnl_stream_wait(stream) })
    }

    pub fn plan_reorder(&self, from: Raw, to: Raw) -> Result<Plan> {
        let engine = self.engine.0;
        Plan::new(|made| unsafe {
            dnnl_reorder_primitive_desc_create(made, from, engine, to, engine, null_mut())
        })
    }

    pub fn zeros(&self, layout: Raw) -> Result<Memory> {
        const ALLOCATE: Raw = without_provenance_mut(usize::MAX);
        let object = Object::new(dnnl_memory_destroy, |made| unsafe {
            dnnl_memory_create(made, layout, self.engine.0, ALLOCATE)
        })?;
        let (mut layout, mut data) = (null_mut(), null_mut());
        check(unsafe { dnnl_memory_get_memory_desc(object.0, &mut layout) })?;
        check(unsafe { dnnl_memory_get_data_handle(object.0, &mut data) })?;
        ensure!(!data.is_null(), "an array has no elements");
        unsafe { data.write_bytes(0, dnnl_memory_desc_get_size(layout)) };
        Ok(Memory {
            object,
            layout,
            data,
        })
    }

    /// An f32 array whose memory is `values`.
    pub fn holding(&self, layout: &Object, values: &[f32]) -> Result<Memory> {
        let mut memory = self.zeros(layout.0)?;
        let fits = memory.floats().len() == values.len();
        ensure!(fits, "an input's size does not fit its layout");
        memory.floats().copy_from_slice(values);
        Ok(memory)
    }

    pub fn converted(&self, source: &Memory, layout: Raw) -> Result<Memory> {
        let copy = self.zeros(layout)?;
        let reorder = self.plan_reorder(source.layout, layout)?.primitive()?;
        let arguments = [source.argument(SOURCE), copy.argument(DESTINATION)];
        self.execute(&reorder, &arguments)?;
        Ok(copy)
    }
}
