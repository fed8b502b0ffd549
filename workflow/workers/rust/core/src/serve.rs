//! The request loop.

use std::{
    fs::File,
    io::{self, Lines, StdinLock, Write},
    os::fd::AsFd,
    path::Path,
};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::{
    Array, Case, Hello, Load, Unsupported, npy,
    protocol::{Request, Time, VERSION},
    unsupported,
};

/// The other end of the pipes.
pub struct Harness {
    requests: Lines<StdinLock<'static>>,
    replies: File,
    hello: Value,
    next: Option<Load>,
}

/// Answers requests until the input ends. `load` sets a case up and calls [`Harness::run`].
pub fn serve(hello: Hello, load: impl Fn(&Load, &mut Harness) -> Result<()>) -> Result<()> {
    let default_route = hello.default_route;
    let mut hello = serde_json::to_value(hello)?;
    hello["protocol"] = VERSION.into();
    let mut harness = Harness {
        requests: io::stdin().lines(),
        replies: take_stdout()?,
        hello,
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
        let served = match request.device.as_str() {
            "cpu" => load(&request, &mut harness),
            other => unsupported(format!("device {other}")),
        };
        if let Err(error) = served {
            harness.reply(Err(error))?;
        }
    }
}

impl Harness {
    /// Accepts the load, and serves `case` until another replaces it.
    /// `threads` is how many the library says that it has.
    pub fn run(&mut self, threads: usize, mut case: impl Case) -> Result<()> {
        self.reply(Ok(json!({"ok": true, "threads": threads})))?;
        self.answer_until_load(Some(&mut case))
    }

    fn answer_until_load(&mut self, mut case: Option<&mut dyn Case>) -> Result<()> {
        while let Some(line) = self.requests.next() {
            let reply = match (serde_json::from_str(&line?), &mut case) {
                (Ok(Request::Load(load)), _) => {
                    self.next = Some(load);
                    break;
                }
                (Ok(Request::Hello), _) => Ok(self.hello.clone()),
                (Ok(Request::Unknown), _) => unsupported("unknown request"),
                (Ok(Request::Time(request)), Some(case)) => time(*case, &request),
                (Ok(Request::Outputs { dir }), Some(case)) => write_outputs(*case, &dir),
                (Ok(_), None) => Err(anyhow!("no case is loaded")),
                (Err(error), _) => Err(error.into()),
            };
            self.reply(reply)?;
        }
        Ok(())
    }

    fn reply(&mut self, reply: Result<Value>) -> Result<()> {
        let reply = reply.unwrap_or_else(|error| match error.downcast_ref::<Unsupported>() {
            Some(reason) => json!({"unsupported": reason.to_string()}),
            None => json!({"error": format!("{error:#}")}),
        });
        Ok(self.replies.write_all(format!("{reply}\n").as_bytes())?)
    }
}

fn time(case: &mut dyn Case, request: &Time) -> Result<Value> {
    if let Some(mode) = request.mode.as_ref().filter(|&mode| mode != "latency") {
        return unsupported(format!("mode {mode}"));
    }
    ensure!(request.calls > 0, "calls must be at least 1");
    let time = case.time_after(request.warm, request.calls, request.hold)?;
    Ok(json!({"ns": time.as_nanos() as u64}))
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
