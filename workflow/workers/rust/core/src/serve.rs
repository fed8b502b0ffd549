//! The request loop.

use std::{
    fs::File,
    io::{self, Lines, StdinLock, Write},
    os::fd::AsFd,
    path::Path,
};

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Array, Case, Cuda, Device, Hello, Load, Mode, Unsupported, in_laps, npy,
    protocol::{Request, Time, Unavailable, VERSION},
    region, unsupported,
};

const NO_CUDA: &str = "this worker was built without CUDA";
const UNKNOWN_DEVICE: &str = "this worker knows no such device";

/// The other end of the pipes.
pub struct Harness {
    requests: Lines<StdinLock<'static>>,
    replies: File,
    hello: Value,
    cuda: Option<Cuda>,
    probed: bool,
    /// That of the latest load.
    device: Device,
    next: Option<Load>,
}

/// Answers requests until the input ends. `load` sets a case up and calls [`Harness::run`].
pub fn serve(hello: Hello, load: impl Fn(&Load, &mut Harness) -> Result<()>) -> Result<()> {
    let (default_route, cuda) = (hello.default_route, hello.cuda);
    let mut hello = serde_json::to_value(hello)?;
    hello["protocol"] = VERSION.into();
    let mut harness = Harness {
        requests: io::stdin().lines(),
        replies: take_stdout()?,
        hello,
        cuda,
        probed: false,
        device: Device::Cpu,
        next: None,
    };
    loop {
        if harness.next.is_none() {
            harness.answer_until_load(None)?;
        }
        let Some(mut request) = harness.next.take() else {
            return Ok(());
        };
        request.route.get_or_insert_with(|| default_route.into());
        let admitted = harness.admit(&request);
        if let Err(error) = admitted.and_then(|()| load(&request, &mut harness)) {
            harness.reply(Err(error))?;
        }
    }
}

impl Harness {
    /// Accepts the load, and serves `case` until another replaces it.
    /// `threads` is how many the library says that it has.
    pub fn run(&mut self, threads: usize, mut case: impl Case) -> Result<()> {
        let mut reply = json!({"ok": true, "threads": threads});
        if let Some(tf32) = self.cuda_in_use().and_then(|cuda| cuda.tf32) {
            reply["tf32"] = tf32.into();
        }
        self.reply(Ok(reply))?;
        self.answer_until_load(Some(&mut case))
    }

    fn cuda_in_use(&self) -> Option<Cuda> {
        self.cuda.filter(|_| self.device == Device::Cuda)
    }

    fn admit(&mut self, load: &Load) -> Result<()> {
        self.device = load.device;
        match (load.device, self.cuda) {
            (Device::Cuda, None) => unsupported(NO_CUDA),
            (Device::Cuda, Some(cuda)) if cuda.tf32 == Some(!load.tf32) => {
                unsupported("the library has no switch for TF32")
            }
            (Device::Unknown, _) => unsupported(UNKNOWN_DEVICE),
            (device, _) => self.open(device),
        }
    }

    /// A card is probed once, since that makes and destroys a context.
    fn open(&mut self, device: Device) -> Result<()> {
        match (device, self.cuda) {
            (Device::Cuda, Some(cuda)) if !self.probed => {
                let opened = cuda.try_opening();
                self.probed = opened.is_ok();
                opened.map_err(|error| Unavailable(format!("{error:#}")).into())
            }
            (Device::Cpu, _) | (Device::Cuda, Some(_)) => Ok(()),
            (Device::Cuda, None) => bail!(Unavailable(NO_CUDA.into())),
            (Device::Unknown, _) => bail!(Unavailable(UNKNOWN_DEVICE.into())),
        }
    }

    fn answer_until_load(&mut self, mut case: Option<&mut dyn Case>) -> Result<()> {
        while let Some(line) = self.requests.next() {
            let reply = match (serde_json::from_str(&line?), &mut case) {
                (Ok(Request::Load(load)), _) => {
                    self.next = Some(load);
                    break;
                }
                (Ok(Request::Hello { device }), _) => {
                    self.open(device).map(|()| self.hello.clone())
                }
                (Ok(Request::Unknown), _) => unsupported("unknown request"),
                (Ok(Request::Time(request)), Some(case)) => time(*case, &request, self.device),
                (Ok(Request::Outputs { dir }), Some(case)) => write_outputs(*case, &dir),
                (Ok(_), None) => Err(anyhow!("no case is loaded")),
                (Err(error), _) => Err(error.into()),
            };
            self.reply(reply)?;
        }
        Ok(())
    }

    fn reply(&mut self, reply: Result<Value>) -> Result<()> {
        let reply =
            reply.unwrap_or_else(|error| json!({self.verdict(&error): format!("{error:#}")}));
        Ok(self.replies.write_all(format!("{reply}\n").as_bytes())?)
    }

    fn verdict(&self, error: &Error) -> &'static str {
        let cuda = self.cuda_in_use();
        let lacking = cuda.is_some_and(|cuda| cuda.is_the_hosts_fault(error));
        if error.is::<Unsupported>() {
            "unsupported"
        } else if error.is::<Unavailable>() || lacking {
            "unavailable"
        } else {
            "error"
        }
    }
}

fn time(case: &mut dyn Case, request: &Time, device: Device) -> Result<Value> {
    let mode = match &request.mode {
        Some(mode) => Mode::deserialize(mode).or_else(|_| unsupported(format!("mode {mode}")))?,
        None => Mode::default(),
    };
    if device != Device::Cpu {
        case.set_mode(mode)?;
    }
    ensure!(request.calls > 0, "calls must be at least 1");
    let time = || case.time_after(request.warm, request.calls, request.hold);
    let time = || in_laps(request.lap, time);
    let ((time, laps_ns), observed) = region::observe(&request.observe, time);
    let observed: Value = serde_json::from_str(&observed)?;
    Ok(json!({"ns": time?.as_nanos() as u64, "laps_ns": laps_ns, "observed": observed}))
}

fn write_outputs(case: &mut dyn Case, dir: &Path) -> Result<Value> {
    let write = |kind: &str, arrays: &[Array]| {
        let files = arrays.iter().enumerate().map(|(index, array)| {
            let path = dir.join(format!("{kind}{index}.npy"));
            npy::write(array, &path)?;
            let mut output = serde_json::to_value(&array.facts)?;
            output["path"] = json!(path);
            Ok(output)
        });
        files.collect::<Result<Vec<_>>>()
    };
    let outputs = case.outputs()?;
    Ok(json!({
        "outputs": write("output", &outputs.values)?,
        "gradients": write("gradient", &outputs.gradients)?,
    }))
}

/// Keeps stdout for replies, and sends whatever the library prints there to stderr.
fn take_stdout() -> Result<File> {
    let replies = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors are open for the life of the process.
    let moved = unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) };
    ensure!(moved >= 0, io::Error::last_os_error());
    Ok(replies.into())
}
