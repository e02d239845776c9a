//! A command that keeps running. No test measures time: each waits for what must come, and fails if
//! it never does.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::{Folder, command};

pub(crate) const PATIENCE: Duration = Duration::from_secs(90);

pub(crate) struct Running {
    pub(crate) child: Child,
    pub(crate) rows: Receiver<Value>,
    errors: Receiver<String>,
}

fn lines_of<T: Send + 'static>(
    pipe: impl Read + Send + 'static,
    parse: fn(String) -> T,
) -> Receiver<T> {
    let (sender, lines) = channel();
    let pipe = BufReader::new(pipe);
    std::thread::spawn(move || pipe.lines().all(|line| sender.send(parse(line.unwrap())).is_ok()));
    lines
}

impl Running {
    pub(crate) fn start(folder: &Folder, arguments: &str) -> Self {
        let mut command = command(folder.path(), arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let parse = |line: String| serde_json::from_str(&line).unwrap_or(line.into());
        let rows = lines_of(child.stdout.take().unwrap(), parse);
        Self { errors: lines_of(child.stderr.take().unwrap(), |line| line), child, rows }
    }

    pub(crate) fn verifier(folder: &Folder, arguments: &str) -> Self {
        Self::start(folder, &format!("verify --format jsonl {arguments}"))
    }

    /// What follows `text` on the next line of standard error that has it.
    #[track_caller]
    pub(crate) fn says(&self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        let mut passed = Vec::new();
        while let Ok(line) =
            self.errors.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        {
            match line.split_once(text) {
                Some((_, rest)) => return rest.into(),
                None => passed.push(line),
            }
        }
        panic!("{text:?} is not among {passed:#?}");
    }

    pub(crate) fn address(&self) -> String {
        self.says("listening on udp://")
    }

    pub(crate) fn metrics_address(&self) -> String {
        self.says("serving http://").replace("/metrics", "")
    }

    #[track_caller]
    pub(crate) fn row(&self) -> Value {
        self.rows.recv_timeout(PATIENCE).unwrap()
    }

    pub(crate) fn verdicts(&self, count: usize) -> Vec<Value> {
        (0..count).map(|_| self.row()["verdict"].clone()).collect()
    }

    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// The exit status and the summary, after Ctrl-C.
    pub(crate) fn interrupt(&mut self) -> (i32, String) {
        self.signal("INT");
        let summary = Vec::from_iter(&self.errors).join("\n");
        (self.child.wait().unwrap().code().unwrap(), summary)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().and(self.child.wait()).unwrap();
    }
}

pub(crate) fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(PATIENCE)).map(|()| socket).unwrap()
}

pub(crate) fn datagram(socket: &UdpSocket) -> Vec<u8> {
    let mut buffer = [0; 2048];
    socket.recv(&mut buffer).map(|len| buffer[..len].to_vec()).unwrap()
}

/// The whole response.
pub(crate) fn get(address: &str, path: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: {address}\r\n\r\n").unwrap();
    std::io::read_to_string(stream).unwrap()
}

/// The first response that has `text`.
#[track_caller]
pub(crate) fn get_until(address: &str, path: &str, text: &str) -> String {
    let start = Instant::now();
    loop {
        let response = get(address, path);
        if response.contains(text) {
            return response;
        }
        assert!(start.elapsed() < PATIENCE, "{text:?} is not in {response}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
