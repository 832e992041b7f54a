//! The binary in a real pseudo-terminal, and the screen that a person would see.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::support::{BINARY, Sandbox};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// Every byte that the program has written.
    pub written: Vec<u8>,
}

fn size(rows: u16, cols: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

fn count(cells: u16) -> NonZeroU16 {
    NonZeroU16::new(cells).unwrap()
}

impl Terminal {
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let pty = portable_pty::native_pty_system()
            .openpty(size(18, 80))
            .unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command.cwd(sandbox.path(""));
        command.env_clear();
        command.env("HOME", sandbox.path("home"));
        command.env("TERM", "xterm-256color");
        command.env("WITY_BASE_URL", "http://127.0.0.1:9");
        let child = pty.slave.spawn_command(command).unwrap();

        let mut reader = pty.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(len @ 1..) = reader.read(&mut buffer) {
                _ = sender.send(buffer[..len].to_vec());
            }
        });
        Self {
            child,
            keyboard: pty.master.take_writer().unwrap(),
            pty: pty.master,
            output,
            parser: vt100::Parser::new(count(18), count(80), 0),
            written: Vec::new(),
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -s {name} {}", self.child.process_id().unwrap());
        let sent = std::process::Command::new("sh")
            .args(["-c", &kill])
            .status();
        assert!(sent.unwrap().success());
        self
    }

    pub fn resize(&mut self, rows: u16, cols: u16) -> &mut Self {
        self.parser.screen_mut().set_size(count(rows), count(cols));
        self.pty.resize(size(rows, cols)).unwrap();
        self
    }

    /// Waits until a whole frame shows `text`, and returns the screen.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> String {
        // Each frame ends by hiding the cursor.
        while !(self.written.ends_with(b"\x1b[?25l") && self.screen().contains(text)) {
            assert!(self.read(), "it ended without {text:?}:\n{}", self.screen());
        }
        self.screen()
    }

    /// Waits for the end, checks that the terminal was put back, and returns what is left on it.
    #[track_caller]
    pub fn exits(&mut self, code: u32) -> String {
        while self.read() {}
        assert_eq!(
            self.child.wait().unwrap().exit_code(),
            code,
            "{}",
            self.screen()
        );
        let screen = self.parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        self.screen()
    }

    fn screen(&self) -> String {
        let rows = self.parser.screen().rows(0, u16::MAX);
        let rows: Vec<String> = rows.map(|row| row.trim_end().into()).collect();
        rows.join("\n").trim_end().into()
    }

    /// Returns false once the program has closed the terminal.
    #[track_caller]
    fn read(&mut self) -> bool {
        match self.output.recv_timeout(PATIENCE) {
            Ok(bytes) => {
                self.parser.process(&bytes);
                self.written.extend(bytes);
                true
            }
            Err(RecvTimeoutError::Disconnected) => false,
            Err(RecvTimeoutError::Timeout) => panic!("nothing more came after:\n{}", self.screen()),
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            _ = self.child.kill();
            _ = self.child.wait();
        }
    }
}
