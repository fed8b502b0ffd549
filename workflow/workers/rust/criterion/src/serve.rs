//! The worker's end of the protocol. docs/benches.md says how a bench's differs from a suite's.
//!
//! Each group makes a new `Criterion`, and a loop may run on any thread, so the state is global.

use std::{
    collections::HashSet,
    env,
    fs::File,
    io::{self, BufRead, BufReader, Write},
    os::fd::{AsFd, AsRawFd},
    panic::{self, AssertUnwindSafe},
    process,
    sync::{LazyLock, Mutex, MutexGuard},
    time::Instant,
};

use crate::{
    Throughput, region,
    system::{self, WaitingPlace},
};

/// The harness starts only a binary that holds this text. Any other would run its whole benchmark.
const HELLO: &str = r#"{"protocol":1,"library":"criterion for tenferro-bench","version":"1"}"#;
const LONGEST_INTERVAL_NS: f64 = 20e6;
const SLOW_CALL_NS: f64 = 1e9;
const ESTIMATE_NS: f64 = 200e3;
/// criterion's last warm-up run is about this many times as long as its median sample.
const WARM_UP_OVER_SAMPLE: usize = 40;

extern "C" {
    fn dup2(from: i32, to: i32) -> i32;
}

enum Request {
    Load {
        id: String,
        sizing: bool,
    },
    Time(Time),
    Outputs,
    /// For the id of the next benchmark that `main` reaches.
    Next,
    /// There are no more, and `main` runs to its end, so that the bench cleans up after itself.
    Finish,
}

struct Time {
    calls: u64,
    hold: u64,
    warm: u64,
    lap: u64,
    observe: String,
}

/// How many calls one clock interval holds.
#[derive(Clone, Copy)]
pub enum Interval {
    AtMost(u64),
    /// As many as take `ns` with their set-up. The larger of an input and an output has `bytes`.
    Lasting {
        ns: f64,
        bytes: usize,
    },
}

struct Harness {
    requests: BufReader<File>,
    replies: File,
    /// The request that has been read and not yet answered.
    open: Option<String>,
    ids: HashSet<String>,
    finishing: bool,
    waiting: WaitingPlace,
}

static HARNESS: LazyLock<Mutex<Harness>> =
    LazyLock::new(|| Mutex::new(Harness::connect().expect("the standard streams are open")));

/// Takes the streams before `main`, which may print anything before it makes a `Criterion`.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn before_main() {
        match env::var("BENCH_START").as_deref() {
            Ok("never") => process::exit(0), // The harness only watches how cargo starts it.
            Ok(_) => {
                // A bench may start its own program as a helper, which must keep its streams.
                env::remove_var("BENCH_START");
                LazyLock::force(&HARNESS);
            }
            Err(_) => {}
        }
    }
    before_main
};

fn harness() -> MutexGuard<'static, Harness> {
    HARNESS.lock().unwrap()
}

impl Harness {
    /// Takes stdin and stdout, so that nothing the bench reads or prints can disturb the protocol.
    fn connect() -> io::Result<Self> {
        io::stdout().flush()?;
        let requests = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let replies = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        let nothing = File::open("/dev/null")?;
        // SAFETY: all of these descriptors are open.
        if unsafe { dup2(nothing.as_raw_fd(), 0) < 0 || dup2(2, 1) < 0 } {
            return Err(io::Error::last_os_error());
        }
        // A profiler writes into the folder that it is started in, which must not be the cache.
        if let Some(folder) = env::var_os("BENCH_FOLDER") {
            env::set_current_dir(folder)?;
        }
        Ok(Self {
            requests: BufReader::new(requests),
            replies,
            open: None,
            ids: HashSet::new(),
            finishing: false,
            waiting: WaitingPlace::from_env(),
        })
    }

    /// The same request until it is answered.
    fn request(&mut self) -> Request {
        loop {
            let line = self.open.get_or_insert_with(|| {
                let mut line = String::new();
                self.finishing |= self.requests.read_line(&mut line).unwrap_or(0) == 0;
                self.waiting.leave();
                line
            });
            if self.finishing {
                return Request::Finish;
            }
            let number = |key| field(line, key).parse().unwrap_or(0);
            match field(line, "do") {
                "next" => return Request::Next,
                "load" => {
                    let (id, sizing) = (from_hex(field(line, "id_hex")), number("sizing") > 0);
                    return Request::Load { id, sizing };
                }
                "time" => {
                    return Request::Time(Time {
                        calls: number("calls"),
                        hold: number("hold"),
                        warm: number("warm"),
                        lap: number("lap"),
                        observe: field(line, "observe").into(),
                    });
                }
                "outputs" => return Request::Outputs,
                "hello" => self.reply(HELLO),
                _ => self.refuse("unsupported", "a bench has no such request"),
            }
        }
    }

    fn reply(&mut self, json: &str) {
        self.open = None;
        self.waiting.enter();
        // The first newline ends any line that a runner has begun.
        let _ = self.replies.write_all(format!("\n{json}\n").as_bytes());
    }

    fn refuse(&mut self, kind: &str, reason: &str) {
        self.reply(&format!(r#"{{"{kind}":{}}}"#, quoted(reason)));
    }

    /// The id as the harness knows it. It is the same on both sides, and in every process.
    fn name(&mut self, id: String) -> String {
        let place = format!("BENCH_ID_{}", self.ids.len());
        let id = env::var(place).unwrap_or_else(|_| without_our_folder(&id));
        // criterion keeps ids apart only within a group.
        let numbered = (2..).map(|number| format!("{id} #{number}"));
        let mut candidates = std::iter::once(id.clone()).chain(numbered);
        candidates
            .find(|each| self.ids.insert(each.clone()))
            .unwrap()
    }
}

/// Each side runs in a folder of its own, and an id may be made from a file's path.
fn without_our_folder(text: &str) -> String {
    match env::var("BENCH_TOP") {
        Ok(top) => text.replace(&format!("{top}/"), "").replace(&top, "."),
        Err(_) => text.into(),
    }
}

pub fn start() {
    // A bench that is linked here must keep the function that runs before `main`.
    std::hint::black_box(&BEFORE_MAIN);
    harness().request();
}

/// Serves one benchmark for as long as it is asked for. `closure` returns how many loops it ran.
pub fn benchmark(group: &str, id: String, wall_time: bool, closure: &mut dyn FnMut() -> u32) {
    let id = harness().name(id);
    if matches!(harness().request(), Request::Next) {
        let (id, group) = (quoted(&id), quoted(&without_our_folder(group)));
        return harness().reply(&format!(r#"{{"ok":true,"listed":{id},"group":{group}}}"#));
    }
    while is_wanted(&id) {
        if !wall_time {
            harness().refuse("unsupported", "it has a custom measurement, not wall time");
            continue;
        }
        let outcome = panic::catch_unwind(AssertUnwindSafe(&mut *closure));
        let mut harness = harness();
        // If a `load` of another benchmark ended the loop, this one has no request to answer.
        match (outcome, harness.request()) {
            (Ok(1), Request::Outputs) => harness.reply(r#"{"outputs":[]}"#),
            (Ok(2..), Request::Outputs) => {
                harness.refuse(
                    "unsupported",
                    "its closure starts more than one timing loop",
                );
            }
            (Ok(0), _) => harness.refuse("error", "its closure never calls Bencher::iter"),
            (Err(_), Request::Load { id: next, .. }) if next != id => {}
            (Err(_), Request::Finish) => {}
            (Err(cause), _) => {
                let text = cause.downcast_ref::<String>().map(String::as_str);
                let text = text.or(cause.downcast_ref::<&str>().copied()).unwrap_or("");
                harness.refuse("error", &format!("the bench panicked: {text}"));
            }
            (Ok(_), _) => {}
        }
    }
}

fn is_wanted(id: &str) -> bool {
    let mut harness = harness();
    loop {
        match harness.request() {
            Request::Load { id: wanted, .. } if wanted == id => return true,
            // `main` only runs forward, so the harness must start another process for that one.
            Request::Load { id: wanted, .. } if harness.ids.contains(&wanted) => {
                harness.finishing = true;
            }
            Request::Load { .. } | Request::Finish => return false,
            _ => harness.refuse("error", "no case is loaded"),
        }
    }
}

/// Answers the open `load`, and then each `time`. `time_ns` takes the calls and the hold.
pub fn timing_loop(
    interval: Interval,
    throughput: Option<&Throughput>,
    time_ns: &mut dyn FnMut(u64, u64) -> f64,
) {
    let sizing = matches!(harness().request(), Request::Load { sizing: true, .. });
    let hold = if sizing {
        calls_in(interval, time_ns)
    } else {
        1
    };
    let throughput = throughput.map_or("null".into(), Throughput::json);
    harness().reply(&format!(
        r#"{{"ok":true,"hold":{hold},"throughput":{throughput}}}"#
    ));
    let mut held = 0;
    loop {
        // The lock must not be held while the bench runs, since a panic would poison it.
        let Request::Time(asked) = harness().request() else {
            return;
        };
        let (hold, bytes) = match interval {
            Interval::AtMost(most) => (asked.hold.clamp(1, most), 0),
            Interval::Lasting { bytes, .. } => (asked.hold.max(1), bytes),
        };
        if held < hold {
            held = hold;
            system::free_blocks_up_to(bytes.saturating_mul(hold as usize * WARM_UP_OVER_SAMPLE));
        }
        if asked.warm > 0 {
            time_ns(asked.warm, hold);
        }
        let lap = if asked.lap > 0 {
            asked.lap
        } else {
            asked.calls
        }
        .max(1);
        let ((laps_ns, wall_ns), observed) = region::observe(&asked.observe, || {
            let starts = (0..asked.calls).step_by(lap as usize);
            let started = Instant::now();
            let laps = starts.map(|done| time_ns(lap.min(asked.calls - done), hold) as u64);
            (laps.collect::<Vec<_>>(), started.elapsed().as_nanos())
        });
        let ns: u64 = laps_ns.iter().sum();
        harness().reply(&format!(
            r#"{{"ns":{ns},"laps_ns":{laps_ns:?},"wall_ns":{wall_ns},"observed":{observed}}}"#
        ));
    }
}

fn calls_in(interval: Interval, time_ns: &mut dyn FnMut(u64, u64) -> f64) -> u64 {
    let (most, target_ns) = match interval {
        Interval::AtMost(1) => return 1,
        Interval::AtMost(most) => (most, LONGEST_INTERVAL_NS),
        Interval::Lasting { ns, .. } => (1 << 30, ns.min(LONGEST_INTERVAL_NS)),
    };
    let mut wall_ns = |calls: u64| {
        let started = Instant::now();
        time_ns(calls, calls.min(most));
        started.elapsed().as_nanos() as f64
    };
    let filling = |calls: u64, ns: f64| ((target_ns * calls as f64 / ns) as u64).clamp(1, most);
    let mut calls = 1;
    // The first call is cold. If it is slow too, two more might outlast the harness's patience.
    if wall_ns(calls) > SLOW_CALL_NS {
        return 1;
    }
    let mut ns = wall_ns(calls);
    while ns < ESTIMATE_NS && calls < most {
        calls *= 2;
        ns = wall_ns(calls);
    }
    // A call is slower in a large batch, so the estimate is made again at about the right size.
    let calls = filling(calls, ns);
    filling(calls, wall_ns(calls))
}

/// Every value that a bench is sent is a plain word or a number, so this needs no JSON parser.
fn field<'a>(line: &'a str, key: &str) -> &'a str {
    let rest = line
        .split_once(&format!("\"{key}\":"))
        .map_or("", |(_, rest)| rest);
    let rest = rest.trim_start_matches([' ', '"']);
    rest.split(|c: char| !c.is_ascii_alphanumeric())
        .next()
        .unwrap_or("")
}

fn from_hex(digits: &str) -> String {
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    let bytes: Vec<u8> = (0..digits.len()).step_by(2).map_while(byte).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\0'..='\x1f' => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
